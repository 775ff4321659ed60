"""The plugin is loaded into every project in the environment, and must fail only scenarios."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from neurosim.scenario.file_detection import is_scenario

ROOT = Path(__file__).parents[1]
SOUND = """\
title: A test  # of the plugin
network:
  layers: [2, 1]
data:
  rows:
    - {x: [1, 0], d: [1]}
learning: {rate: 0.5}
steps:
  - forward
  - show: units
"""
STEPLESS = SOUND.partition("steps")[0]
FOREIGN = [
    "network: resnet50\ndata: imagenet",
    "network: {arch: unet, depth: 4}\ndata: {root: images, workers: 8}",
    "network:\n  layers: [64, 64]\n  activation: relu\ndata:\n  path: a.csv",
    "network:\n  layers: [64, 64]\n  dropout: 0.1\ndata:\n  file: a.csv",
    "network: {layers: [2, 50, 3]}\ndata: {file: a.csv}\ntraining: {iterations: 3000}",
    "network: {layers: [2, 50, 3]}\ndata: {train: a.csv, test: b.csv}",
    "network: {inputs: 4, hidden: 8, outputs: 3}\nlearning: {rate: 0.1}",
    "network:\n  layers:\n    - {type: dense, units: 8}\ndata: {file: a.csv}",
    "network: {layers: [8, 8]}\nsteps: 1000",
    "network: {layers: [8, 8]}\nsteps: [100, 200]",
    "network: {name: vgg}\ndata: {root: images}\nsteps: [train, evaluate]",
    "network: host\nsteps:\n- name: build\n  run: make\n- name: test",
    "network: !include net.yaml\ndata: !include data.yaml",
    "network:\n\tarch: unet\ndata:\n\troot: [images",
    "network:\n{% if big %}\n  width: 9\n{% endif %}\ndata: {{ data }}",
    "network: " + "[" * 100_000 + "\ndata: a",
    "network: {layers: [2, 1]}",
    "",
]


@pytest.mark.parametrize("text", FOREIGN, ids=range(len(FOREIGN)))
def test_other_programs_files_are_left_alone(write, text):
    assert not is_scenario(write(text), named=False)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("network", "netwrok"),
        ("layers", "sizes"),
        ("[2, 1]", "3"),
        ("[2, 1]", "[2, 1"),
        ("  layers", "\tlayers"),
        ("  layers", "layers"),
        ("  ", "\xa0\xa0"),
        ("\n", "\r\n"),
        ("data:", "data"),
        ("learning", "training"),
        ("rate", "lr"),
        ("0.5}", "0.5"),
        ("A test", "'A test"),
        ("A test", "A test: two"),
        ("title", "---\ntitle"),
        ("  - ", "- "),
        ("  - forward\n  - show: units", "  - run"),
        ("  - forward", "   - forward"),
    ],
)
def test_a_scenario_with_a_mistake_is_still_one(write, right, wrong):
    assert right in SOUND
    assert is_scenario(write(SOUND.replace(right, wrong).encode()), named=False)


@pytest.mark.parametrize("text", [STEPLESS, STEPLESS.replace("layers", "layres"), SOUND])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_steps_are_not_needed_and_any_encoding_is_seen_through(write, text, encoding):
    assert is_scenario(write(text.encode(encoding)), named=False)


def test_every_lesson_and_example_in_the_docs_is_a_scenario(write):
    texts = [path.read_text("utf-8") for path in ROOT.glob("scenarios/*.yaml")]
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        texts += re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    texts = [text for text in texts if re.search("^network:", text, re.MULTILINE)]
    assert len(texts) > 40
    for text in texts:
        alone = not re.search("^(steps|data|learning):", text, re.MULTILINE)
        assert is_scenario(write(text), named=alone), text


def test_a_named_file_needs_only_a_network_and_may_be_json(write):
    assert is_scenario(write('{\n "network": {"layers": [2, 1]}\n}'), named=True)


@pytest.mark.slow
def test_a_project_with_unreadable_yaml_and_another_yaml_plugin_passes(pytester):
    pytester.makeconftest("""
        import pytest

        class Theirs(pytest.Item):
            def runtest(self):
                pass

        class TheirFile(pytest.File):
            def collect(self):
                yield Theirs.from_parent(self, name="theirs")

        def pytest_collect_file(file_path, parent):
            if file_path.name == "api.yaml":
                return TheirFile.from_parent(parent, path=file_path)

        # Permissions do not stop an administrator, so the refusal is made here.
        def refuse(event, arguments):
            if event == "open" and str(arguments[0]).endswith("secret.yaml"):
                raise PermissionError(13, "Permission denied")

        import sys
        sys.addaudithook(refuse)
        """)
    pytester.makefile(".yaml", api="stages: [get]", secret=SOUND, config=FOREIGN[1])
    (pytester.path / "binary.yml").write_bytes(bytes(range(256)))
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    pytester.runpytest_subprocess("api.yaml").assert_outcomes(passed=1)


def test_pytest_6_is_offered_only_the_arguments_that_it_has():
    program = (
        "import inspect, pytest; del pytest.version_tuple, pytest.Parser;"
        "from neurosim.pytest_plugin import pytest_collect_file as hook;"
        "print(*inspect.signature(hook).parameters)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["path", "parent"]
