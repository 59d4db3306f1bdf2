import pickle

import pytest

from wormsight.errors import Message, Option, WormsightError
from wormsight.images.faults import blaming


def test_an_errors_options_survive_a_file_name_and_a_worker_and_only_they_are_reworded():
    mend = Option("channels", "bright=Bright Field")
    with pytest.raises(WormsightError) as raised, blaming("a --z b.tif"):
        raise WormsightError("give ", mend, ".")
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == "a --z b.tif: give --channels 'bright=Bright Field'."
    assert error.options == pickle.loads(pickle.dumps(error.message)).options == [mend]
    both = Message.joined(" ", [error.message, "More."])
    assert both.worded(lambda option: option.name.upper()) == "a --z b.tif: give CHANNELS. More."
