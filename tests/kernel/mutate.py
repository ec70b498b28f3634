"""Break each condition in the kernel in turn, and see that a test fails. Run by hand:

    nice python -m tests.kernel.mutate [TEXT...]

Only mutants whose names start with a TEXT are tried. A temporary copy of the kernel passes each
condition through `probe`, which a forked child sets to give one wrong answer. A mutant that
survives has to be in harmless.txt, under the reason why it cannot affect soundness. Nothing else
may be there.
"""

import ast
import builtins
import gc
import os
import re
import shutil
import signal
import sys
import time
from collections import Counter
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

HERE = Path(__file__).resolve().parent
ALSO = "calculus", "matrices"
SECONDS = 2  # of tests for each mutant
STUCK = 20  # times as long as a test should take, after which it has failed
PLUMBING = "evaluation", "limits", "ring"  # here only the guards that raise are conditions
DEFAULTS = ast.Constant, ast.Dict, ast.Tuple, ast.List  # as in `found or {}`
WEAKER = {">": "≥≠", "≥": "≠", "≠": "≥"}

mutants = {}  # name: (site, wrong answer)
signs = set()  # the sites whose answer is a sign, and no truth value
active = {}  # site: wrong answer
answers = set()  # (site, answer), as seen by the test that is running


def probe(site, answer):
    answers.add((site, answer if site in signs else bool(answer)))
    return active.get(site, answer)


def sites(node, module):
    """The node's conditions, with the wrong answers to try. False deletes a statement."""
    guard = isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise)
    match node:
        case _ if module in PLUMBING and not guard:
            return
        case (
            ast.If(test)
            | ast.IfExp(test)
            | ast.comprehension(ifs=[test])
            | ast.match_case(guard=ast.expr() as test)
            | ast.Call(ast.Name("_require" | "require"), [test, _])
        ) if not ast.unparse(test).endswith(("TYPE_CHECKING", ")) is None")):  # or a cache
            yield test, (True, False)
        case ast.BoolOp(op, parts):
            tests = (part for part in parts if not isinstance(part, DEFAULTS))
            yield from ((part, (isinstance(op, ast.And),)) for part in tests)
        case ast.Expr(ast.Call(name)) if "require_" in ast.unparse(name):
            yield node, (False,)
        case ast.Expr(ast.Yield() | ast.YieldFrom()) if module == "domain":
            yield node, (False,)
        case ast.Constant(op) if module == "domain" and op in WEAKER:
            yield node, WEAKER[op]


class Probing(ast.NodeTransformer):
    """Puts the probes into one module, and names its mutants."""

    def __init__(self, module):
        self.module, self.numbers, self.names = module, {}, Counter()

    def visit_FunctionDef(self, function):
        for site, wrong in (s for node in ast.walk(function) for s in sites(node, self.module)):
            if site not in self.numbers:
                self.numbers[site] = len(mutants)
                name = f"{self.module}.{function.name}: {ast.unparse(site)[:60].strip()}"
                self.names[name] += 1
                name += f" ({self.names[name]})" if self.names[name] > 1 else ""
                signs.update([self.numbers[site]] * isinstance(wrong, str))
                mutants.update({f"{name} → {w}": (self.numbers[site], w) for w in wrong})
        return self.generic_visit(function)

    def visit(self, node):
        node, call = super().visit(node), partial(ast.Call, ast.Name("probe"), keywords=[])
        if node not in self.numbers:
            return node
        site = ast.Constant(self.numbers[node])
        if isinstance(node, ast.stmt):
            return ast.If(call([site, ast.Constant(True)]), [node], [])
        return call([site, node])


class Runs(list):
    """Each test with its time, and the answers that it saw."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        answers.clear()
        start = time.process_time()
        result = yield
        test = partial(item.obj, **item.funcargs)
        self.append((time.process_time() - start, test, set(answers)))
        return result


def in_order(runs, module):
    """The quickest test for each way through the module, and only then the others."""
    own = {site for name, (site, _) in mutants.items() if name.startswith(f"{module}.")}
    ways, ranked = Counter(), []
    for seconds, test, seen in sorted(runs, key=lambda run: run[0]):
        ways[way := frozenset(answer for answer in seen if answer[0] in own)] += 1
        ranked.append((ways[way], (seconds, test, way)))
    return [run for _, run in sorted(ranked, key=lambda pair: pair[0])]


def survives(site, wrong, runs):
    """Whether the tests that saw another answer at the site still pass."""
    others = {(site, answer) for answer in (True, False, *WEAKER) if answer != wrong}
    tests = [(seconds, test) for seconds, test, seen in runs if not seen.isdisjoint(others)]
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        active[site], end = wrong, time.process_time() + SECONDS
        for seconds, test in tests:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.5 + STUCK * seconds)
            test()
            if time.process_time() > end:
                break
        os._exit(0)
    finally:
        os._exit(1)


def main(folder, texts):
    shutil.copytree(HERE.parents[1] / "derive", folder / "derive")
    for path in sorted(folder.glob("derive/kernel/*.py")):
        source = re.sub(r"\n@(lru_)?cache.*", "", path.read_text("utf-8"))  # it hides a mutant
        path.write_text(ast.unparse(Probing(path.stem).visit(ast.parse(source))), "utf-8")
    builtins.probe = probe
    gc.set_threshold(200_000)
    sys.path.insert(0, str(folder))
    __import__("derive.kernel")
    paths = [str(HERE), *(str(HERE.parent / name) for name in ALSO)]
    options = ["-q", "--assert=plain", "-k", "not test_random"]  # so that no kill rests on luck
    if pytest.main([*options, *paths], [runs := Runs()]):
        return "the tests have to pass first"
    ordered = cache(partial(in_order, runs))
    gc.freeze()  # or each child would copy the whole heap
    lines = (HERE / "harmless.txt").read_text("utf-8").splitlines()
    harmless, tally = dict.fromkeys(line for line in lines if line and line[0] != "#"), Counter()
    for name in mutants | harmless:
        if texts and not any(name.startswith(text) for text in texts):
            continue
        if name in mutants and survives(*mutants[name], ordered(name.split(".")[0])):
            outcome = "harmless" if name in harmless else "unexplained"
        else:
            outcome = "stale" if name in harmless else "killed"
        tally[outcome] += 1
        if outcome in ("unexplained", "stale"):
            print(f"{outcome}: {name}", flush=True)
    print(dict(tally))
    return tally["unexplained"] + tally["stale"] > 0


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary), sys.argv[1:]))
