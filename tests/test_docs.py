"""The manual's examples run."""

import re
import shlex
from pathlib import Path

import pytest

import neurosim

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        )
    ]


# test_conformance.py runs the one that registers records, and takes them out again.
@pytest.mark.parametrize("code", [e for e in examples("python") if "architecture" not in e.id])
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert "neurosim" in names


@pytest.mark.parametrize("code", examples("yaml"))
@pytest.mark.slow
def test_scenario_examples_run(code, write, tmp_path):
    assert neurosim.run(write(code), tmp_path).report


def test_the_readme_shows_real_output(command, tmp_path):
    shown = examples("text")[0].values[0]
    output = command("run", "mazur").stdout
    assert set(shown.splitlines()) <= set(output.splitlines())
    assert (tmp_path / "mazur-network.svg").read_bytes() == (ROOT / "docs/mazur.svg").read_bytes()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("session", examples("console"))
def test_console_examples_show_real_output(session, command):
    for example in session.split("$ neurosim ")[1:]:
        typed, _, shown = example.partition("\n")
        assert shown in command(*shlex.split(typed)).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
@pytest.mark.slow
def test_shell_examples_run(page, command, write):
    text = page.read_text(encoding="utf-8")
    for answers in re.findall(r"```text\n(y\[.*?)```", text, re.DOTALL):
        write(answers, "answers.txt")
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    typed = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("neurosim ")]
    assert [words for words in typed if command(*words).returncode] == []


@pytest.mark.slow
def test_the_tutorial_runs_and_its_results_display_themselves(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", 4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    shown = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    assert "image/svg+xml" in shown[0]
    assert all("text/html" in data for data in shown[1:])
