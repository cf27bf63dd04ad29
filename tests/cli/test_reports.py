import subprocess
import sys

from oplink.shell import command_line, command_lines


def test_words_survive_this_systems_shell():
    words = ["a b", "R&D (x86)", "it's", "a;b,c", "text==2.10.0", "^|<>"]
    program = [sys.executable, "-c", "import sys; print(sys.argv[1:])"]
    line = command_line([*program, *words])
    result = subprocess.run(line, shell=True, capture_output=True, text=True, input="")
    assert result.stdout.strip() == str(words)


def test_windows_gets_the_quotes_that_cmd_and_powershell_share():
    line = command_line(["oplink", r"C:\a\b.dll", r"C:\R&D\b.dll", "a b"], windows=True)
    assert line == r'oplink C:\a\b.dll "C:\R&D\b.dll" "a b"'


def test_powershell_does_not_split_a_java_property():
    argv = ["java", "-Dfile.encoding=UTF-8", "--host", "tfjava-0.5.0"]
    assert command_lines(argv, windows=True) == ['java "-Dfile.encoding=UTF-8" --host tfjava-0.5.0']


def test_each_shell_gets_its_own_line_where_no_one_line_serves_both():
    assert command_lines(["oplink", r"C:\$a\it's", "%TEMP%"], windows=True) == [
        "In cmd:",
        'oplink "C:\\$a\\it\'s" ""%"TEMP"%""',
        "In PowerShell:",
        r"oplink 'C:\$a\it''s' '%TEMP%'",
    ]
    assert command_lines([r"C:\my tools\x.exe"], windows=True)[-1] == r"& 'C:\my tools\x.exe'"


def test_a_folders_last_backslash_does_not_escape_its_quote():
    assert command_line(["oplink", "C:\\a b\\"], windows=True) == r'oplink "C:\a b\\"'
