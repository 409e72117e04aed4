"""Linear programmes over named variables that are never negative, solved by HiGHS."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

Terms = list[tuple[Hashable, float]]  # variables with their coefficients; a variable may repeat

_LARGEST_COEFFICIENT = 1e9  # HiGHS refuses far larger ones


class Solution(NamedTuple):
    values: dict[Hashable, float]
    limiting: set[Hashable]  # variables whose ceiling holds the objective back


class Programme:
    def __init__(self) -> None:
        self._columns: dict[Hashable, int] = {}
        self._entries: list[tuple[int, int, float]] = []
        self._is_equation: list[bool] = []
        self.limits: dict[Hashable, tuple[float, float | None]] = {}  # (0, None) unless given

    def equal(self, left: Terms, right: Terms) -> None:
        self._add(left, right, is_equation=True)

    def at_most(self, left: Terms, right: Terms) -> None:
        self._add(left, right, is_equation=False)

    def _add(self, left: Terms, right: Terms, is_equation: bool) -> None:
        row = len(self._is_equation)
        self._is_equation.append(is_equation)
        for sign, terms in ((1, left), (-1, right)):
            for variable, coefficient in terms:
                column = self._columns.setdefault(variable, len(self._columns))
                self._entries.append((row, column, sign * coefficient))

    def minimise(self, objective: Terms) -> Solution:
        import numpy as np
        from scipy.optimize import linprog
        from scipy.sparse import csr_array

        rows, columns, coefficients = zip(*self._entries, strict=True)
        clipped = np.clip(coefficients, -_LARGEST_COEFFICIENT, _LARGEST_COEFFICIENT)
        matrix = csr_array((clipped, (rows, columns)))
        is_equation = np.array(self._is_equation)
        costs = np.zeros(len(self._columns))
        for variable, cost in objective:
            costs[self._columns[variable]] += cost
        result = linprog(  # type: ignore[call-overload]  # the stubs lack sparse matrices
            costs,
            A_ub=matrix[~is_equation],
            b_ub=np.zeros((~is_equation).sum()),
            A_eq=matrix[is_equation],
            b_eq=np.zeros(is_equation.sum()),
            bounds=[self.limits.get(variable, (0, None)) for variable in self._columns],
            method="highs-ipm",
        )
        if not result.success or result.x is None:
            raise RuntimeError(f"HiGHS found no optimum: {result.message}")
        prices = result["upper"].marginals
        return Solution(
            dict(zip(self._columns, result.x.tolist(), strict=True)),
            {variable for variable, price in zip(self._columns, prices, strict=True) if price < -1e-9},
        )


def total(variables: Iterable[Hashable], coefficient: float = 1.0) -> Terms:
    return [(variable, coefficient) for variable in variables]
