//! Where accesses lie among the barriers. A phase lasts from one barrier to the next.
//!
//! This is a graph of the control flow, reduced to barriers, touches, joins and the heads of loops.

use std::collections::BTreeSet;

use crate::proof::polynomial::Atom;

/// A node of the graph. The default is the kernel's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(usize);

pub struct Phases {
    nodes: Vec<Node>,
    loops: Vec<LoopSpan>,
}

struct Node {
    kind: Kind,
    /// The predecessors and the successors.
    edges: [Vec<Point>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The kernel's start and its end count as barriers too.
    Barrier,
    LoopHead,
    Plain,
}

/// The nodes from `head` to `last` are those of one loop.
struct LoopSpan {
    head: Point,
    last: Point,
    iteration: Atom,
}

/// The barriers and loop heads that a point reaches without passing a barrier, backward and forward.
pub struct Surroundings {
    point: Point,
    sides: [BTreeSet<Point>; 2],
}

/// How two points can be related for two work-items of one group.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Timing {
    /// A barrier always lies between them.
    Ordered,
    /// They can be in one phase. Both work-items then agree on these counts of iterations.
    Concurrent(Vec<Atom>),
}

impl Phases {
    pub fn new() -> Self {
        let mut phases = Self {
            nodes: Vec::new(),
            loops: Vec::new(),
        };
        phases.add(Kind::Barrier, []);
        phases
    }

    fn add(&mut self, kind: Kind, predecessors: impl IntoIterator<Item = Point>) -> Point {
        let (point, edges) = (Point(self.nodes.len()), Default::default());
        self.nodes.push(Node { kind, edges });
        for from in predecessors {
            self.link(from, point);
        }
        point
    }

    fn link(&mut self, from: Point, to: Point) {
        self.nodes[to.0].edges[0].push(from);
        self.nodes[from.0].edges[1].push(to);
    }

    pub fn after(&mut self, point: Point) -> Point {
        self.add(Kind::Plain, [point])
    }

    pub fn barrier(&mut self, after: Point) -> Point {
        self.add(Kind::Barrier, [after])
    }

    pub fn join(&mut self, points: impl Iterator<Item = Point>) -> Point {
        let points: BTreeSet<Point> = points.collect();
        match points.first() {
            Some(&only) if points.len() == 1 => only,
            _ => self.add(Kind::Plain, points),
        }
    }

    pub fn enter_loop(&mut self, after: Point) -> Point {
        self.add(Kind::LoopHead, [after])
    }

    /// `end` is where an iteration ends, if one can.
    pub fn leave_loop(&mut self, head: Point, end: Option<Point>, iteration: Atom) {
        if let Some(end) = end {
            self.link(end, head);
        }
        self.loops.push(LoopSpan {
            head,
            last: Point(self.nodes.len() - 1),
            iteration,
        });
    }

    /// It also gives the number of nodes that it has looked at.
    pub fn surroundings(&self, point: Point) -> (Surroundings, usize) {
        let mut visited = 0;
        let sides = [0, 1].map(|side| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![point]);
            while let Some(next) = open.pop() {
                for &neighbour in &self.nodes[next.0].edges[side] {
                    if seen.insert(neighbour) && !self.is_barrier(neighbour) {
                        open.push(neighbour);
                    }
                }
            }
            visited += seen.len();
            seen.retain(|seen| self.nodes[seen.0].kind != Kind::Plain);
            seen
        });
        (Surroundings { point, sides }, visited)
    }

    fn is_barrier(&self, point: Point) -> bool {
        self.nodes[point.0].kind == Kind::Barrier
    }

    /// Two work-items are in one phase only if they come from one barrier and go on to one barrier.
    pub fn timing(&self, first: &Surroundings, second: &Surroundings) -> Timing {
        let meet = |side: usize| {
            let mut common = first.sides[side].intersection(&second.sides[side]);
            common.any(|&point| self.is_barrier(point))
        };
        if !meet(0) || !meet(1) {
            return Timing::Ordered;
        }

        // If that barrier is in the current iteration of a loop for both, it is the same iteration.
        let in_step = self.loops.iter().filter(|span| {
            let is_inside = |point: &Point| span.head < *point && *point <= span.last;
            let stays_inside = |side: usize| {
                let mut around = first.sides[side].iter().chain(&second.sides[side]);
                around.all(is_inside)
            };
            is_inside(&first.point)
                && is_inside(&second.point)
                && (stays_inside(0) || stays_inside(1))
        });
        Timing::Concurrent(in_step.map(|span| span.iteration).collect())
    }
}
