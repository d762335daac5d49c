"""Synthetic answers to the KNN assignment: independent ones, and disguised copies.

An answer is drawn from a small grammar, in which `{a|b|c}` is a choice, the earlier options being
the more popular, and `<name>` refers to another rule. The code is plausible, and not always right.
"""

import ast
import builtins
import random
import re

SIGNATURES = {
    "minkowski_distances": "A, B, p=2",
    "cosine_distances": "A, B",
    "nearest_neighbors": "distances, k",
    "majority_vote": "labels",
    "knn_predict": "X_train, y_train, X_test, k, p=2",
    "choose_k": "X_train, y_train, X_val, y_val, ks",
}
DOCSTRING = '"""The contract, in a few lines.\n\n    Shapes, and how ties are broken.\n    """'

# ";" ends a line and ">" at the start of one indents it.
RULES = {
    "minkowski_distances": "<convert>{<broadcast>|<two_loops>|<one_loop>|<comprehension>}",
    "convert": "{|||A = np.asarray(A{|, dtype=float|, float});B = np.asarray(B{|, dtype=float});"
    "|A, B = np.{array(A), np.array(B)|atleast_2d(A), np.atleast_2d(B)};}",
    "gaps": "{A[:, None, :] - B[None, :, :]|A[:, None] - B"
    "|A[:, np.newaxis, :] - B[np.newaxis, :, :]|A[:, None] - B[None]"
    "|A[:, np.newaxis] - B|np.expand_dims(A, 1) - B}",
    "root": "({1 / p|1.0 / p|1 / float(p)})",
    "axis": "axis={2|-1}",
    "broadcast": "{diff = np.abs(<gaps>);return {np.sum(diff ** p, <axis>)|(diff ** p).sum(<axis>)}"
    " ** <root>|return (np.abs(<gaps>) ** p).sum(<axis>) ** <root>"
    "|diff = <gaps>;powered = {np.abs(diff) ** p|np.power(np.abs(diff), p)|abs(diff) ** p};"
    "total = {np.sum(powered, <axis>)|powered.sum(<axis>)};"
    "return {total ** <root>|np.power(total, <root>)}"
    "|return np.linalg.norm(<gaps>, ord=p, <axis>)}",
    "blank": "np.{zeros|empty}",
    "table": "{out = <blank>((len(A), len(B)));for i in range(len(A)):"
    "|out = <blank>((A.shape[0], B.shape[0]));for i in range(A.shape[0]):"
    "|{m = A.shape[0];n = B.shape[0]|m, n = len(A), len(B)|m = len(A);n = len(B)};"
    "out = <blank>((m, n){|, dtype=float});for i in range(m):}",
    "inner": ">for j in range({len(B)|B.shape[0]}):",
    "cell": "{out[i, j]|out[i][j]}",
    "two_loops": "<table>;<inner>;{>><cell> = {np.sum|sum}({np.abs|abs}(A[i] - B[j]) ** p)"
    " ** <root>|>>total = {0|0.0};>>{for d in range({A.shape[1]|len(A[i])|len(A[0])}):;"
    ">>>total {+=|= total +}"
    " abs({A[i, d] - B[j, d]|A[i][d] - B[j][d]}) ** p|for a, b in zip(A[i], B[j]):;"
    ">>>total += abs(a - b) ** p};>><cell> = {total ** <root>|pow(total, <root>)}"
    "|>>diff = np.abs(A[i] - B[j]);>><cell> = {np.sum(diff ** p)|(diff ** p).sum()} ** <root>}"
    ";return out",
    "one_loop": "{<table>;>{out[i]|out[i, :]} = np.sum(np.abs({B - A[i]|A[i] - B}) ** p, axis=1)"
    " ** <root>;return out|rows = [];for a in A:;>diff = np.abs({B - a|a - B});"
    ">rows.append({(diff ** p).sum(axis=1)|np.sum(diff ** p, axis=1)} ** <root>);"
    "return np.{array|vstack|stack}(rows)}",
    "comprehension": "return np.array([[{np.sum|sum}({np.abs|abs}(a - b) ** p) ** <root>"
    " for b in B] for a in A])",
    "dots": "{A @ B.T|np.dot(A, B.T)|A.dot(B.T)|np.matmul(A, B.T)}",
    "cosine_distances": "<convert>{{na = np.linalg.norm(A, axis=1);nb = np.linalg.norm(B, axis=1)"
    "|na = np.sqrt(np.sum(A ** 2, axis=1));nb = np.sqrt(np.sum(B ** 2, axis=1))"
    "|na = np.sqrt((A * A).sum(axis=1));nb = np.sqrt((B * B).sum(axis=1))};"
    "{sim = <dots> / <norms>;return {1|1.0} - sim|return 1 - <dots> / <norms>"
    "|dots = <dots>;{return 1 - dots / <norms>|sim = dots / <norms>;return 1 - sim}}"
    "|na = A / np.linalg.norm(A, axis=1{, keepdims=True)|)[:, None]};"
    "nb = B / np.linalg.norm(B, axis=1{, keepdims=True)|)[:, None]};"
    "return {1|1.0} - {na @ nb.T|np.dot(na, nb.T)}"
    "|<table>;<inner>;>>dots = {np.dot(A[i], B[j])|A[i] @ B[j]|np.sum(A[i] * B[j])};"
    "{>><cell> = 1 - dots / (np.linalg.norm(A[i]) * np.linalg.norm(B[j]))"
    "|>>na = np.sqrt(np.sum(A[i] ** 2));>>nb = np.sqrt(np.sum(B[j] ** 2));"
    ">><cell> = 1 - dots / {(na * nb)|na / nb}};return out}",
    "norms": "{np.outer(na, nb)|(na[:, None] * nb[None, :])|(na[:, None] * nb)"
    "|(na.reshape(-1, 1) * nb)}",
    "stable": "{, kind='stable'||, kind='mergesort'}",
    "nearest_neighbors": "{||distances = np.{asarray|array}(distances);}"
    "{return np.argsort(distances, axis={1|-1}<stable>)[:, :k]"
    "|order = {np.argsort(distances, axis=1|distances.argsort(axis=1}<stable>);"
    "return order[:, {:k|0:k}]|rows = [];for row in distances:;"
    "{>order = np.argsort(row<stable>);>rows.append(order[:k])"
    "|>order = sorted(range(len(row)), key=lambda j: {row[j]|(row[j], j)});>rows.append(order[:k])"
    "|>pairs = [(d, j) for j, d in enumerate(row)];>pairs.sort();"
    ">rows.append([j for d, j in pairs[:k]])};return np.array(rows)"
    "|out = <blank>(({len(distances)|distances.shape[0]}, k), dtype=int);"
    "for i in range({len(distances)|distances.shape[0]}):;"
    ">out[i] = np.argsort(distances[i]<stable>)[:k];return out}",
    "majority_vote": "{values, counts = np.unique(labels, return_counts=True);"
    "{return values[np.argmax(counts)]|return values[counts.argmax()]"
    "|best = np.argmax(counts);return {values[best]|int(values[best])}"
    "|most = {counts.max()|np.max(counts)};return {values[counts == most].min()"
    "|np.min(values[counts == most])|values[counts == most][0]}}"
    "|{return np.bincount(labels).argmax()|counts = np.bincount(labels);return np.argmax(counts)}"
    "|{counts = dict();for label in labels:;{>counts[label] = counts.get(label, 0) + 1"
    "|>if label in counts:;>>counts[label] += 1;>else:;>>counts[label] = 1"
    "|>if label not in counts:;>>counts[label] = 0;>counts[label] += 1}"
    "|counts = Counter({labels|labels.tolist()})};{most = max(counts.values());"
    "{return min(label for label, n in counts.items() if n == most)"
    "|tied = [label for label in counts if counts[label] == most];"
    "return {min(tied)|sorted(tied)[0]}}"
    "|return {max(sorted(counts), key=counts.get)|min(counts, key=lambda c: (-counts[c], c))}"
    "|best = None;most = {0|-1};for label in sorted(counts{|.keys()}):;>if counts[label] > most:;"
    "{>>best = label;>>most = counts[label]|>>best, most = label, counts[label]};return best}}",
    "knn_predict": "{||y_train = np.{asarray|array}(y_train);}"
    "{dist = minkowski_distances(X_test, X_train, {p|p=p});near = nearest_neighbors(dist, k)"
    "|near = nearest_neighbors(minkowski_distances(X_test, X_train, p), k)};"
    "{return np.array([majority_vote(y_train[row]) for row in near])"
    "|out = [];{for row in near:;{>out.append(majority_vote(y_train[row]))"
    "|>votes = {y_train[row]|[y_train[j] for j in row]};>out.append(majority_vote(votes))}"
    "|for i in range({len(X_test)|X_test.shape[0]|len(near)}):;>votes = y_train[near[i]];"
    "{>out.append(majority_vote(votes))|>label = majority_vote(votes);>out.append(label)}};"
    "return np.{array|asarray}(out)"
    "|out = <blank>({len(X_test)|X_test.shape[0]}, dtype={int|y_train.dtype});"
    "{for i in range(len(X_test)):;>out[i] = majority_vote(y_train[near[i]])"
    "|for i, row in enumerate(near):;>out[i] = majority_vote(y_train[row])};return out"
    "|votes = y_train[near];return {np.array([majority_vote(row) for row in votes])"
    "|np.apply_along_axis(majority_vote, 1, votes)}}",
    "predict": "knn_predict(X_train, y_train, X_val, {k|k=k})",
    "accuracy": "{np.mean(guess == y_val)|(guess == y_val).mean()"
    "|np.sum(guess == y_val) / len(y_val)|np.mean(y_val == guess)"
    "|sum(guess == y_val) / len(y_val)}",
    "choose_k": "{{best = None;top = {-1|0|-1.0|-np.inf}|best, top = None, {-1|-1.0}"
    "|top = {-1|0};best = {None|ks[0]}};for k in {sorted(ks)|ks}:;>guess = <predict>;"
    ">acc = <accuracy>;>if acc > top{| or (acc == top and k < best)}:;"
    "{>>top = acc;>>best = k|>>best, top = k, acc};return best"
    "|{ks = sorted(ks);|}scores = [];for k in ks:;>guess = <predict>;>scores.append(<accuracy>);"
    "{return ks[{np.argmax(scores)|int(np.argmax(scores))|scores.index(max(scores))}]"
    "|top = max(scores);return min(k for k, acc in zip(ks, scores) if acc == top)}"
    "|scores = dict();for k in ks:;>guess = <predict>;>scores[k] = <accuracy>;"
    "return {max(sorted(scores), key=scores.get)|min(scores, key=lambda k: (-scores[k], k))}"
    "|def score(k):;>return np.mean(<predict> == y_val);return max(sorted(ks), key=score)}",
}
FILLERS = ["checked = True", "print('here')", "unused = [0] * 3", "assert np is not None", "n0 = 0"]


def stub(name: str) -> str:
    return f"def {name}({SIGNATURES[name]}):\n    {DOCSTRING}\n"


TEMPLATE = ("import numpy as np", *(f"{stub(f)}    raise NotImplementedError" for f in SIGNATURES))


def independent(rng: random.Random) -> list[str]:
    """One student's cells, drawn with no knowledge of anyone else's."""
    cells = []
    for name in SIGNATURES:
        lines = [(line.lstrip(">"), line) for line in _expand(RULES[name], rng).split(";")]
        body = [f"{'    ' * (1 + len(raw) - len(text))}{text}" for text, raw in lines]
        cells.append(stub(name) + "\n".join(body))
    return cells


def _expand(rule: str, rng: random.Random) -> str:
    def choose(found: re.Match[str]) -> str:
        options = found[1].split("|")
        return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]

    while (expanded := re.sub(r"<(\w+)>", lambda found: RULES[found[1]], rule)) != rule:
        rule = expanded
    while "{" in rule:
        rule = re.sub(r"\{([^{}]*)\}", choose, rule)
    return rule


def renamed(cells: list[str], rng: random.Random) -> list[str]:
    """New names, no docstrings, new comments and layout, and the functions in another order."""
    keep = {"np", "Counter", *SIGNATURES, *dir(builtins)}
    copies = []
    for cell in cells:
        tree = ast.parse(cell)
        del tree.body[0].body[0]
        suffix = f"_{rng.randrange(100)}"
        for node in ast.walk(tree):
            for field in ("id", "arg", "name"):
                name = getattr(node, field, None)
                if name and name not in keep and not isinstance(node, ast.keyword):
                    setattr(node, field, f"my_{name[::-1]}{suffix}")
        lines = ast.unparse(tree).splitlines()
        copies.append("\n".join(line + rng.choice(["", "", "  # my idea"]) for line in lines))
    return rng.sample(copies, len(copies))


def padded(cells: list[str], rng: random.Random) -> list[str]:
    """Renamed, with one or two idle statements put into every function."""
    copies = []
    for cell in renamed(cells, rng):
        tree = ast.parse(cell)
        blocks = [
            node.body for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.For)
        ]
        for filler in rng.sample(FILLERS, rng.randint(1, 2)):
            block = rng.choice(blocks)
            block.insert(rng.randrange(len(block)), ast.parse(filler).body[0])
        copies.append(ast.unparse(tree))
    return copies


def partly(cells: list[str], rng: random.Random, copied: int) -> list[str]:
    """Padded, with only some of the functions copied and the rest the copier's own."""
    own, taken = independent(rng), rng.sample(range(len(cells)), copied)
    return padded([cells[at] if at in taken else own[at] for at in range(len(cells))], rng)
