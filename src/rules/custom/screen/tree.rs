//! This is the form in which the screen keeps a condition. All names in it are resolved, so running it looks none up.

use cel::IdedExpr;
use regex::Regex;

use super::operand::{Operand, Shortcut};

pub enum Node {
    Constant(Operand<'static>),
    Object,
    Now,
    /// The element of a loop, counted from the outermost.
    Element(usize),
    /// `a.b['c'].d`. If it is optional, a missing field gives [`Operand::Absent`].
    Path {
        of: Box<Node>,
        keys: Vec<&'static str>,
        is_optional: bool,
    },
    /// `a[0]`, and `a[b]` with a key that is worked out.
    Index {
        of: Box<Node>,
        key: Box<Node>,
        is_optional: bool,
    },
    Not(Box<Node>),
    Has {
        of: Box<Node>,
        key: String,
    },
    In {
        element: Box<Node>,
        collection: Box<Node>,
    },
    /// `a || b` is decided by true, and `a && b` by false.
    Logic {
        decided_by: bool,
        sides: Box<[Node; 2]>,
    },
    Choice {
        condition: Box<Node>,
        sides: Box<[Node; 2]>,
    },
    List(Vec<Node>),
    Loop {
        over: Box<Node>,
        body: Box<Loop>,
    },
    Matches(Box<Node>, Regex),
    /// `objects` and `lookup`. The function's name comes first.
    Cluster(Vec<Node>),
    /// `call` names the operands `@0`, `@1` and so on, and is made if the shortcut has no answer.
    Call {
        operands: Vec<Node>,
        shortcut: Shortcut,
        call: Box<IdedExpr>,
    },
}

pub enum Loop {
    /// `exists` is decided by true, and `all` by false.
    Search {
        decided_by: bool,
        test: Node,
    },
    ExistsOne(Node),
    /// `map` and `filter`
    Collect {
        test: Option<Node>,
        item: Node,
    },
}
