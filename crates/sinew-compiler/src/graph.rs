//! Cycles and orders of directed graphs, for files and for declarations alike.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

/// The strongly connected components, numbered so that what a node leads to comes first.
pub(crate) struct Components {
    /// By node. Two nodes have one number if and only if each leads to the other.
    pub(crate) of: Vec<usize>,
    /// The nodes, in order of component.
    pub(crate) order: Vec<usize>,
}

const UNSEEN: usize = usize::MAX;

/// Tarjan's algorithm, with a stack of its own since a chain may be as long as the input.
/// `petgraph`'s is recursive, and its Kosaraju does not promise source order for independent nodes.
pub(crate) fn components(edges: &[Vec<usize>]) -> Components {
    let mut found = Components { of: vec![UNSEEN; edges.len()], order: Vec::new() };
    let mut lowest = vec![UNSEEN; edges.len()];
    let mut open = Vec::new();
    for root in 0..edges.len() {
        let mut walk = Vec::from_iter((lowest[root] == UNSEEN).then_some((root, 0, open.len())));
        while let Some((node, next_edge, place)) = walk.pop() {
            if lowest[node] == UNSEEN {
                lowest[node] = place;
                open.push(node);
            }
            match edges[node].get(next_edge) {
                Some(&target) if lowest[target] == UNSEEN => {
                    walk.extend([(node, next_edge, place), (target, 0, open.len())]);
                }
                Some(&target) => {
                    if found.of[target] == UNSEEN {
                        lowest[node] = lowest[node].min(lowest[target]);
                    }
                    walk.push((node, next_edge + 1, place));
                }
                None if lowest[node] == place => {
                    let number = found.order.len();
                    for member in open.drain(place..) {
                        found.of[member] = number;
                        found.order.push(member);
                    }
                }
                None => {}
            }
        }
    }
    found
}

/// A shortest path between two nodes, both included. It is empty if there is none.
pub(crate) fn shortest_path(edges: &[Vec<usize>], from: usize, to: usize) -> Vec<usize> {
    let mut came_from = FxHashMap::from_iter([(from, None)]);
    let mut queue = VecDeque::from([from]);
    while let Some(node) = queue.pop_front() {
        if node == to {
            let mut path: Vec<_> = std::iter::successors(Some(to), |at| came_from[at]).collect();
            path.reverse();
            return path;
        }
        for &target in &edges[node] {
            came_from.entry(target).or_insert_with(|| {
                queue.push_back(target);
                Some(node)
            });
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_one_component_after_what_it_needs() {
        let edges = [vec![1], vec![2, 3], vec![1], vec![], vec![0, 4]];
        let Components { of, order } = components(&edges);
        assert_eq!(order, [3, 1, 2, 0, 4]);
        assert!(of[1] == of[2] && of[0] != of[1] && of[3] != of[1]);
        assert_eq!(shortest_path(&edges, 4, 3), [4, 0, 1, 3]);
    }
}
