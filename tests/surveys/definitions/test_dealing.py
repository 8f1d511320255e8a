from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.definitions import dealing
from surveys.definitions.cases import Cases
from surveys.definitions.route import Arm, route_of
from surveys.definitions.study import FrozenFlow
from surveys.refusal import Refusal

LEVELS = ["a", "b", "c"]
HEADER = ["case", "text", "correct", "advice", "style"]


def flow_with(*steps, **keys):
    return FrozenFlow.parse({"title": "Cases", "steps": list(steps), **keys})


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(1, 30), st.integers(1, 30), st.data())
def test_a_draw_has_the_nearest_share_of_wrong_advice_that_holds_both_kinds(wrong, right, data):
    count, total = data.draw(st.integers(2, wrong + right)), wrong + right
    table = Cases([HEADER, *([str(n), "Text", "1", "2" if n < wrong else "1"] for n in range(total))])
    flow = flow_with({"trials": {"cases": "table", "count": count}})
    dealt = dealing.deal(flow, route_of(flow, None, Arm()), lambda _: table, data.draw(st.text(max_size=3)))
    assert len({case.id for case in dealt.values()}) == count
    off = {number: abs(number * total - wrong * count) for number in range(1, count)}
    assert off[sum(int(case.id) < wrong for case in dealt.values())] == min(off.values())


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sets(st.sampled_from(LEVELS), min_size=1), min_size=4, max_size=16),
    st.integers(1, 3),
    st.sampled_from(["fixed", "random"]),
)
def test_tables_that_pass_the_check_never_run_out_in_any_order(levels_by_case, count, order):
    rows = [[str(n), "Text", "1", str(n % 2), level] for n, own in enumerate(levels_by_case) for level in sorted(own)]
    table = Cases([HEADER, *rows])
    flow = flow_with(
        {"repeat": "style", "steps": [{"trials": {"cases": "table", "count": count, "order": order}}]},
        variables={"style": {"levels": LEVELS, "within": True}},
    )
    try:
        dealing.check(flow, lambda _: table)
    except Refusal:
        assert any(sum(level in own for own in levels_by_case) < 3 * count for level in LEVELS)
        return
    for route in (route_of(flow, None, Arm(None, number)) for number in range(6)):
        dealt = dealing.deal(flow, route, lambda _: table, "seed")
        assert len({case.id for case in dealt.values()}) == 3 * count
        assert [dealt[stop.trial.position].cells["style"] for stop in route.stops] == [
            stop.levels["style"] for stop in route.stops
        ]
