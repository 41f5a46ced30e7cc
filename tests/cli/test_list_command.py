def test_a_cut_list_says_how_many_are_left_out(cli):
    facts = cli("list", "conjunctions", "--features", 4, "--limit", 4, "--json").json
    assert (facts["size"], facts["members"]) == ("82", ["true", "false", "x1", "¬x1"])
    assert facts["omitted"] == {"members": 78}


def test_a_table_gives_the_features_and_is_reported(cli):
    facts = cli("list", "conjunctions", "enjoysport", "--json").json
    assert (facts["size"], facts["members"][1], facts["reading"]["examples"]) == ("973", "<∅>", 4)


def test_a_size_too_long_to_write_is_a_power(cli):
    facts = cli("list", "all", "--features", 16, "--limit", 2, "--json").json
    assert (facts["size"], facts["omitted"]) == ("2^65536", {"members": "2^65536 - 2"})


def test_a_list_that_runs_out_of_time_keeps_what_it_has(cli):
    facts = cli("list", "m-of-n", "--features", 30, "--limit", 10**20, "--time-limit", 0.1, "--json").json
    assert facts["members"][0] == "at least 1 of {x1}"
    assert [gap["key"] for gap in facts["incomplete"]] == ["members"]


def test_features_are_needed(cli):
    run = cli("list", "conjunctions")
    assert run.status == 2 and "--features" in run.err
