"""The quick graph algorithms give what a plain search gives."""

import random
from itertools import pairwise, product

import pytest

from buildgen._graph import reach
from buildgen._graph.acyclic import Acyclic
from buildgen._graph.routes import Routes
from buildgen._graph.search import reachable

SEEDS = range(60)


def random_graph(chance):
    nodes = [f"n{number}" for number in range(chance.randint(4, 24))]
    most = chance.randint(1, 3)
    return {node: chance.sample(nodes, chance.randint(0, most)) for node in nodes}


def shortest_path(start, goal, edges):
    paths = {start: [start]}
    for node in reachable([start], edges):
        for successor in edges(node):
            paths.setdefault(successor, [*paths[node], successor])
    return paths.get(goal, [])


def assert_refuses_only_cycles(edges, proposed):
    graph = Acyclic({node: list(successors) for node, successors in edges.items()})
    for tail, *heads in proposed:
        is_safe = tail not in reachable(heads, edges.get)
        assert graph.try_to_add(tail, *heads) == is_safe
        if is_safe:
            edges[tail] += heads


@pytest.mark.parametrize("seed", SEEDS)
def test_an_edge_is_refused_just_if_it_closes_a_cycle(seed):
    chance = random.Random(seed)
    edges = random_graph(chance)
    assert_refuses_only_cycles(edges, [chance.sample(list(edges), 2) for _ in range(100)])


@pytest.mark.parametrize("seed", SEEDS)
def test_several_edges_are_added_all_or_none(seed):
    chance = random.Random(seed)
    edges = {f"n{number}": [] for number in range(12)}
    assert_refuses_only_cycles(edges, [chance.sample(list(edges), 3) for _ in range(60)])


def test_cycles_are_found_after_the_heights_run_out_of_digits():
    names = [f"n{number}" for number in range(300)]
    edges = {"floor": [], "top": ["floor"]} | {name: ["floor"] for name in names}
    proposed = []
    for above, below in zip(["top", *names], names, strict=False):
        proposed += [(above, below), (below, above), (below, "top"), ("floor", below)]
    assert_refuses_only_cycles(edges, proposed)


@pytest.mark.parametrize("length", range(2, 9))
def test_no_cycle_slips_in_where_the_heights_approach_zero(length):
    """Chain after chain is squeezed in above the lowest node, until the gap is subnormal."""
    edges = {"top": []} | {f"user{number}": ["top"] for number in range(30)}
    chains = [[f"c{number}.{link}" for link in range(length)] for number in range(700)]
    nodes = [node for chain in chains for node in reversed(chain)]
    edges |= {nodes[0]: []} | {node: [below] for below, node in pairwise(nodes)}
    graph = Acyclic(edges)
    assert graph.try_to_add("top", chains[0][0])
    for lower, upper in pairwise(chains):
        assert graph.try_to_add("top", upper[0])
        assert not graph.try_to_add(lower[0], upper[-1])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_search_from_both_ends_picks_the_same_path(seed):
    edges = random_graph(random.Random(seed))
    routes = Routes(edges, edges.get)
    for start, goal in product(edges, repeat=2):
        assert routes.shortest(start, goal) == shortest_path(start, goal, edges.get)


@pytest.mark.parametrize("seed", SEEDS)
def test_demands_are_answered_alike_in_batches_of_any_size(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(reach, "_BITS_AT_ONCE", chance.choice([1, 3, 100]))
    edges = random_graph(chance)
    below = {node: set(reachable([node], edges.get)) for node in edges}
    nodes = list(edges)
    demands = {(x, tuple(chance.sample(nodes, chance.randint(0, 2)))) for x in nodes[::2] * 2}
    pairs = [(tail, head) for tail in edges for head in edges[tail]]

    assert reach.met_demands(demands, edges.get) == {
        (node, goals) for node, goals in demands if below[node].intersection(goals)
    }
    assert reach.on_the_way(pairs, sorted(demands), edges.get) == {
        (tail, head): (node, goals)
        for (tail, head), (node, goals) in product(pairs, sorted(demands, reverse=True))
        if tail in below[node] and below[head].intersection(goals)
    }
