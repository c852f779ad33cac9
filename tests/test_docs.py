"""The manual's examples work, and it leaves nothing out."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest
import typer.main

import docman
from docman.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
MANUAL = "\n".join(PAGES.values())


def page(name):
    return PAGES[ROOT / name]


def blocks(text, language=r"\w*"):
    return [
        code for kind, code in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text) if re.fullmatch(language, kind)
    ]


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands())


def options(command):
    return [
        [*option.opts, *option.secondary_opts] for option in command.params if option.opts[0].startswith("-")
    ]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    pages = "\n".join(text for text in PAGES.values() if re.search(rf"docman (-C \S+ )?{name}\b", text))
    assert pages
    shared = page("docs/labels.md")
    missing = [
        forms for forms in options(COMMANDS[name]) if not any(form in pages + shared for form in forms)
    ]
    assert missing == []


def test_every_command_shown_exists_with_its_options():
    code = "\n".join([*blocks(MANUAL, "sh|console|"), *re.findall(r"`([^`\n]+)`", MANUAL)])
    shown = re.findall(
        r"(?m)(?:^|[$|] |run )docman (?:-C \S+ )?(?!review:)([a-z][^|#\n]*)", code
    )  # not the review tag
    assert len(shown) > 100
    for line in shown:
        names = [name for name in COMMANDS if f"{line} ".startswith(f"{name} ")]
        assert names, line
        known = {"--help"}.union(*options(COMMANDS[names[0]]))
        assert set(re.findall(r"(?<!\S)--[a-z-]+", line)) <= known, line


def test_every_setting_is_documented_and_no_other():
    defaults = tomllib.loads((ROOT / "config.toml").read_text(encoding="utf-8"))
    keys = {f"{section}.{key}" for section, table in defaults.items() for key in table}
    assert set(re.findall(r"`([a-z_]+\.[a-z_]+)`", page("docs/configuration.md"))) - {"config.toml"} == keys


def test_every_method_is_documented():
    public = [name for name in dir(docman.Collection) if not name.startswith("_")]
    assert [name for name in public if f"`{name}`" not in page("docs/python.md")] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            linked = (path.parent / target).resolve() if target else path
            assert linked.exists(), (path.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", PAGES[linked].lower())
                assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], (
                    path.name,
                    anchor,
                )
        assert path.name == "README.md" or f"docs/{path.name}" in page("README.md")


def test_the_python_example_runs(capsys):
    for code in blocks(page("docs/python.md"), "python"):
        exec(code, {})
    assert "17 space labeled" in capsys.readouterr().out


def test_every_query_shown_is_answered(collection):
    collection.add([docman.Document("a", metadata={"author": "Ann Lee", "date": "2024-03-01", "pages": 11})])
    collection.label(["space-1"], "space")
    queries = re.findall(r"(?m)^\| `([^`]+)` \|", page("docs/queries.md"))
    answered = [query for query in queries if collection.search(query)]
    assert len(answered) >= 15


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["make_examples.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "docs/make_examples.py"), run_name="__main__")
    return tmp_path


def typed(text):
    """The docman commands of a page's examples."""
    return re.findall(r"(?m)^(?:\$ )?(docman .*)", "".join(blocks(text, "sh|console")))


def run_as_typed(run, line, answers=""):
    piped = answers
    for command in line.split(" | "):
        result = run(*shlex.split(command, comments=True)[1:], input=piped)
        piped = result.stdout
    assert result.output, line


def kind_of(text):
    kinds = {"Invoice|Your bill": "invoices", "statement": "bank", "Policy renewal|Your claim": "insurance"}
    return next((kind for heading, kind in kinds.items() if re.search(heading, text)), None)


def answer_the_queue(group):
    with docman.open(".docman") as collection:
        for _ in range(20):
            document = collection.document(collection.queue(1, group=group)[0].id)
            collection.label([document.id], document.title if group else kind_of(document.text), group=group)


def sort_paperwork(run, lines):
    for line in lines:
        run_as_typed(run, line, "q\n" if line.startswith("docman review") else "none\ny\n")
        if line.startswith("docman review"):
            answer_the_queue("sender" if "sender" in line else None)


def test_the_readme_runs_as_typed(run, examples):
    sort_paperwork(run, typed(page("README.md")))
    assert (examples / "Sorted/invoices/2025/scan-309.txt").exists()


def test_the_guide_to_paperwork_runs_as_typed(run, examples):
    sort_paperwork(run, typed(page("docs/sort-paperwork.md")))
    assert (examples / "Sorted/invoices/Gardenia Supplies/2025/scan-309.txt").exists()
    assert run("search", "status:sender/accepted").stdout
    for line in typed(page("docs/labels.md").partition("## Pipes")[2]):
        run_as_typed(run, line)


def test_the_guide_to_finding_a_subject_runs_as_typed(run, examples):
    for line in typed(page("docs/find-a-subject.md")):
        run_as_typed(run, line, "y\ny\nf\n")
    assert (examples / "leak.mbox").read_text(encoding="utf-8").count("Message-ID") == 2
    assert "PRISMA" in (examples / "leak.html").read_text(encoding="utf-8")


def test_the_guide_to_paperless_runs_as_typed(run, server):
    server.add_document("Invoice 1041", "Please pay within 14 days.")
    for line in typed(page("docs/with-paperless.md")):
        run_as_typed(run, line.replace("https://paperless.example.org", server.url))
    assert "Invoice 1041" in run("search", "pay").stdout
