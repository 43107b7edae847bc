"""The pool that shares out the backbone's windows and the flow's mosaics."""

from threading import Event, get_ident

import pytest

from pst_tracker_ros.threads import Workers


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_results_are_in_the_order_of_the_items(count):
    assert Workers(count).begin(lambda item: item * item, range(40))() == [item * item for item in range(40)]


def test_another_thread_works_before_the_results_are_asked_for_and_the_caller_does_the_rest():
    begun, helped = Event(), Event()

    def work(item):
        if item:
            helped.set()
        else:
            begun.set()
            helped.wait(30)
        return get_ident()

    results = Workers(2).begin(work, [0, 1])
    assert begun.wait(30)
    first, second = results()
    assert first != second == get_ident()


@pytest.mark.parametrize("count", [1, 2])
def test_a_failure_is_raised_with_the_results(count):
    results = Workers(count).begin(lambda item: 1 / item, [0, 1, 2])
    with pytest.raises(ZeroDivisionError):
        results()
