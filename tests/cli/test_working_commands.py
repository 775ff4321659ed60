"""The commands `explain` and `step`."""

import re


def test_the_command_explains_the_first_update_of_the_scenarios_own_steps(command, write):
    write("""
        network: {layers: [1, 1], output_activation: linear, init: 1}
        steps: [set: {rate: 0.25}, forward: {x: 2, d: 5}, backward, update, reset]
        """)
    assert "= −0.25·(−6)" in command("explain", "lesson.yaml", "change", "W[i1,o1]").stdout
    assert (
        "new W[i1,o1] = W[i1,o1] + ΔW[i1,o1] = 1 + 1.5 = 2.5"
        in command("explain", "lesson.yaml").stdout
    )


def test_the_prompt_steps_goes_back_sets_and_quizzes(command):
    typed = ["", "back", "set w1 = 1,15", "quiz", "", "0.4275", "0.9", "quiz", "nxt", "n 11", "q"]
    done = command("step", "mazur", input="\n".join(typed))
    first, after = done.stdout.split("quiz is on")
    assert "0.15·0.05 + 0.2·0.1 + 0.35 = 0.3775" in first
    assert re.findall("Right|Not quite", after) == ["Right", "Not quite"]
    assert "Did you mean 'next'" in after
    assert "new w8 = w8 + Δw8" in after
