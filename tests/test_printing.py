from nialg.printing import one_line


def test_a_name_stays_on_its_line():
    assert one_line("a\nb\u2028c\x1b[0m") == r"a\nb\u2028c\x1b[0m"
    assert one_line("Iris setosa é 猫") == "Iris setosa é 猫"
