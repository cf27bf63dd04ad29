import subprocess
import sys

from oplink.cli.reports import command_line


def test_words_survive_this_systems_shell():
    words = ["a b", "R&D (x86)", "it's", "a;b,c", "text==2.10.0", "^|<>"]
    program = [sys.executable, "-c", "import sys; print(sys.argv[1:])"]
    line = command_line([*program, *words])
    result = subprocess.run(line, shell=True, capture_output=True, text=True, input="")
    assert result.stdout.strip() == str(words)


def test_windows_gets_the_quotes_that_cmd_and_powershell_share():
    line = command_line(["oplink", r"C:\a\b.dll", r"C:\R&D\b.dll", "a b"], windows=True)
    assert line == r'oplink C:\a\b.dll "C:\R&D\b.dll" "a b"'
