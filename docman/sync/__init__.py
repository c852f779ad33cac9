"""Two-way sync with a document manager (the *host*), written once for every host.

docman keeps a *mirror* of each host document: its categories as last seen, each with a *mark* that says who put
it there. Comparing the host with the mirror tells what people did, as the common ancestor does in a three-way
merge. A round (`rounds`) takes these steps:

1. `fetching` copies new and changed documents.
2. `journal` finds out whether writes that were cut off in an earlier round arrived.
3. `taxonomy` links the host's categories to the collection's, following renames and deletions.
4. `authors` reads who made each change, `observe` works out what people meant by it, and `learning` records
   that as labels. `absences` adds the values that people have left off on purpose.
5. `desired_state` gathers what the host should show, `planning` turns the differences into steps, and
   `questions` adds the steps for review tags. `advice` is their only way to the model.
6. `writing` sends the steps, recording each in the journal first, and `notes` explains them in the host.
"""
