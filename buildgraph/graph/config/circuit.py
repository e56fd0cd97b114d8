"""Boolean formulas over requirements, and whether they can be true.

A formula is a number, as SAT solvers have it: a positive one names a requirement or an and-gate,
and its negative is its negation. Equal gates are one gate and constants fold as they are built, so
most questions are answered by the time they are asked. Most of the rest are settled by one guess:
the requirements that the formula plainly demands hold, and no others do. Only what is left goes to
a solver, which is imported then.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Any, TypeAlias

from buildgraph.graph.config.variables import Requirement, Variable
from buildgraph.graph.walk import reachable

Formula: TypeAlias = int
Model: TypeAlias = dict[Requirement, bool]

TRUE: Formula = 1
FALSE: Formula = -1


class Circuit:
    def __init__(self) -> None:
        self._numbers: dict[Requirement | frozenset[Formula], Formula] = {frozenset(): TRUE}
        self._gates: dict[Formula, frozenset[Formula]] = {TRUE: frozenset()}
        self._requirements: dict[Formula, Requirement] = {}

    def holds(self, requirement: Requirement) -> Formula:
        number = self._numbers.setdefault(requirement, len(self._numbers) + 1)
        self._requirements[number] = requirement
        return number

    def all_of(self, formulas: Iterable[Formula]) -> Formula:
        inputs = frozenset(formulas) - {TRUE}
        if FALSE in inputs or any(-formula in inputs for formula in inputs):
            return FALSE
        if len(inputs) == 1:
            return next(iter(inputs))
        number = self._numbers.setdefault(inputs, len(self._numbers) + 1)
        self._gates[number] = inputs
        return number

    def any_of(self, formulas: Iterable[Formula]) -> Formula:
        return -self.all_of(-formula for formula in formulas)

    def evaluate(self, formula: Formula, holds: Callable[[Requirement], bool]) -> bool:
        true: set[Formula] = set()
        for number in self._parts(formula):
            if number in self._gates:
                value = self._gates[number] <= true
            else:
                value = holds(self._requirements[number])
            true.add(number if value else -number)
        return formula in true

    def requirements(self, formula: Formula) -> list[Requirement]:
        return [self._requirements[n] for n in self._parts(formula) if n in self._requirements]

    def possible(self, formula: Formula) -> bool:
        if formula in (TRUE, FALSE):
            return formula == TRUE
        demanded = self._demanded(formula)
        clauses = list(self._clauses_of_variables(formula))
        if any(all(-each in demanded for each in clause) for clause in clauses):
            return False
        if any(-each in demanded for each in demanded):
            return False
        guess_fits = all(
            any((abs(each) in demanded) == (each > 0) for each in clause) for clause in clauses
        )
        if guess_fits and self.evaluate(formula, lambda each: self._numbers[each] in demanded):
            return True
        return self.solve(formula) is not None

    def solve(self, formula: Formula, wishes: Iterable[Formula] = ()) -> Model | None:
        """A way to make it true that grants each wish if it can, the earlier ones first."""
        wishes = list(wishes)
        solver, local = self._solver(formula, *wishes)
        with solver:
            solver.add_clause([local[formula]])
            if not solver.solve():
                return None
            true = set(solver.get_model())
            for wish in map(local.__getitem__, wishes):
                if wish not in true:
                    if not solver.solve(assumptions=[wish]):
                        continue
                    true = set(solver.get_model())
                solver.add_clause([wish])
        return {self._requirements[n]: local[n] in true for n in local if n in self._requirements}

    def ways(self, formula: Formula) -> Iterator[Model]:
        """Models with nothing needless in them, each enough to make it true; together, all."""
        solver, local = self._solver(formula)
        numbers = [number for number in local if number in self._requirements]
        searching = len(local)  # A spare variable, which switches on the ban of the ways found.
        with solver:
            while solver.solve(assumptions=[local[formula], searching]):
                true = set(solver.get_model())
                # What does not hold is dropped first, as "--cpu=a" says more than "not --cpu=b".
                way = sorted(n if local[n] in true else -n for n in numbers)
                for each in list(way):
                    rest = [other for other in way if other != each]
                    if not solver.solve(assumptions=[-local[formula], *map(local.get, rest)]):
                        way = rest
                solver.add_clause([-searching, *(-local[each] for each in way)])
                yield {self._requirements[abs(each)]: each > 0 for each in sorted(way, key=abs)}

    def _solver(self, *formulas: Formula) -> tuple[Any, dict[Formula, int]]:
        """A solver that knows the parts of the formulas, and the numbers that it knows them by."""
        from pysat.solvers import Minisat22

        parts = self._parts(*formulas)
        # The solver's tables grow with the largest number, so the parts are numbered afresh.
        local = {sign * n: sign * i for i, n in enumerate(parts, 1) for sign in (1, -1)}
        clauses = list(self._clauses_of_variables(*formulas))
        for gate in filter(self._gates.__contains__, parts):
            clauses.append([gate, *(-each for each in self._gates[gate])])
            clauses += ([-gate, each] for each in self._gates[gate])
        return Minisat22(bootstrap_with=[[local[n] for n in c] for c in clauses]), local

    def _parts(self, *formulas: Formula) -> list[Formula]:
        """The gates and requirements under the formulas, each after its inputs."""
        return sorted(reachable(map(abs, formulas), lambda n: map(abs, self._gates.get(n, ()))))

    def _demanded(self, formula: Formula) -> set[Formula]:
        """What the formula is the conjunction of."""
        return reachable([formula], lambda each: self._gates.get(each, ()))

    def _clauses_of_variables(self, *formulas: Formula) -> Iterator[list[Formula]]:
        """A variable has at most one value, and has one of them if they are all it can have."""
        values: dict[Variable, list[Formula]] = {}
        for number in self._parts(*formulas):
            if (requirement := self._requirements.get(number)) and not requirement.variable.many:
                values.setdefault(requirement.variable, []).append(number)
        for variable, numbers in values.items():
            yield from ([-first, -second] for first, second in combinations(numbers, 2))
            if len(numbers) == len(variable.domain):
                yield numbers
