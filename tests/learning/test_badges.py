import pytest

import hypspace as hs


def test_the_experiment_needs_a_column_of_names():
    with pytest.raises(hs.InputError, match="one column of names"):
        hs.badges(hs.load("four-features"))


@pytest.mark.slow
def test_the_representation_decides_what_the_network_learns(data_dir):
    with hs.limited(time_limit=60):
        experiment = hs.badges(hs.load(data_dir / "uci/badges.data"))
    words, characters, single_test = experiment.results
    assert "234 rows to train, 60 to test" in experiment.scheme
    assert words.train_error == characters.train_error == 0
    assert words.test_error > 0.15 and characters.test_error < 0.05
    assert (single_test.test_error, str(experiment.rule)) == (0, "char2_is_vowel")
