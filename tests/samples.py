"""Made-up documents on a few subjects. An id such as "space-7" names its document's subject."""

import random

import docman

SUBJECTS = {
    "space": """orbit launch rocket satellite moon shuttle payload booster planet telescope astronaut gravity
        mission probe lunar crater comet thruster capsule galaxy""",
    "medicine": """patient doctor dose symptom clinic therapy vaccine infection surgery diagnosis nurse fever
        tablet allergy hospital blood virus trial chronic organ""",
    "cooking": """recipe oven flour butter simmer garlic onion pepper dough sauce roast bake spoon sugar vinegar
        soup kitchen salad spice dessert""",
    "football": """goal striker referee penalty league stadium keeper tackle coach match season defender corner
        offside trophy fans midfield transfer pitch derby""",
}
SHARED = """the of and in a to report week people time good new small large work plan change result question
    place number early late group point order part case way day""".split()  # noqa: SIM905


def make_documents(each=40, subjects=tuple(SUBJECTS), seed=0, start=0):
    chance = random.Random(seed)
    everything = " ".join(SUBJECTS.values()).split()
    documents = []
    for number in range(start, start + each):
        for subject in subjects:
            own = SUBJECTS[subject].split()
            words = chance.choices(own, k=10) + chance.choices(everything, k=5) + chance.choices(SHARED, k=20)
            chance.shuffle(words)
            title = " ".join(chance.sample(own, 2)).capitalize()
            documents.append(docman.Document(id=f"{subject}-{number}", title=title, text=" ".join(words)))
    return documents


def with_cache(folder):
    """Build the vectors of the collection in a folder, so that no test on a copy of it has to."""
    from docman.space.parts import PARTS

    with docman.open(folder) as collection:
        space = collection._workspace.snapshot().space
        for name in PARTS:
            space.part(name)
    return folder


def subject_of(id):
    return id.partition("-")[0]
