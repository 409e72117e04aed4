"""A decision as a network is shown it: a context, and a row for waiting and for each of the best ways."""

from cellwright.assembly.kernel import balance, features, named_features
from cellwright.assembly.kernel.features import Row
from cellwright.assembly.kernel.records import NONE, WAIT, Known, Records, Station
from cellwright.core.jit import jit

COMMON_CONTEXT, COMMON_ROW = len(features.CONTEXT_FEATURES), len(features.ROW_FEATURES)


@jit
def describe(
    station: Station,
    known: Known,
    options: Records,
    context: Records,
    rows: Records,
    keys: Records,
    mask: Records,
) -> None:
    balanced = balance.survey(station, known, options)
    left, finish = features.describe_context(station, known, context)
    named_features.describe_context(station, known, context[COMMON_CONTEXT:])
    for row in range(len(options)):
        option, shown = options[row], rows[row]
        keys[row], mask[row] = option.action, option.action != NONE and option.is_allowed
        for column in range(len(shown)):
            shown[column] = 0.0
        shown[Row.IS_ALLOWED.value], shown[Row.IS_BALANCED.value] = mask[row], row == balanced
        if option.action == WAIT:
            features.describe_wait(station, known, left, finish, shown)
        elif option.action != NONE:
            features.describe_way(station, known, option, left, finish, shown)
            named_features.describe_row(station, option.action - 1, shown[COMMON_ROW:])
            lead = (option.score - options[1].score) / station.outline[0].unit
            shown[Row.SCORE.value] = 2 * features.soft(2 * lead)


@jit
def describe_end(keys: Records, mask: Records) -> None:
    """One row, which stands for nothing."""
    for row in range(len(keys)):
        keys[row], mask[row] = NONE if row else WAIT, row == 0
