//! A shape as OpenCL C.

use super::tree::{Block, Jump, Shape, Statement, Steer, Store, VALUES};
use super::{GUARD, ITEMS, KERNEL};

const PARAMETERS: &str =
    "global int *out, global const int *at, global const int *flags, int f0, int f1, int f2";

pub fn source(shape: &Shape) -> String {
    let mut printer = Printer::default();
    printer.function(&format!("kernel void {KERNEL}"), &shape.body);
    printer.functions.concat()
}

#[derive(Default)]
struct Printer {
    functions: Vec<String>,
    helpers: usize,
}

impl Printer {
    fn function(&mut self, head: &str, body: &Block) {
        let body = self.block(body);
        let start = "    int i = get_global_id(0), v = f0;";
        let text = format!("{head}({PARAMETERS}) {{\n{start}\n{body}}}\n");
        self.functions.push(text);
    }

    fn block(&mut self, block: &Block) -> String {
        let text: String = block.iter().map(|s| self.statement(s) + "\n").collect();
        text.lines().flat_map(|line| ["    ", line, "\n"]).collect()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Store(store) => self::store(*store),
            Statement::Barrier => "barrier(CLK_LOCAL_MEM_FENCE);".into(),
            Statement::Set(value) => format!("v = {value};"),
            Statement::If(by, then, otherwise) => {
                let (by, then, otherwise) = (steer(*by), self.block(then), self.block(otherwise));
                format!("if ({by}) {{\n{then}}} else {{\n{otherwise}}}")
            }
            Statement::Switch(by, arms) => {
                let arms = arms.iter().enumerate().map(|(value, arm)| match value + 1 {
                    VALUES => format!("default:\n{}", self.block(arm)),
                    _ => format!("case {value}:\n{}", self.block(arm)),
                });
                format!("switch ({}) {{\n{}}}", steer(*by), String::from_iter(arms))
            }
            Statement::Loop(by, body) => {
                let (by, body) = (steer(*by), self.block(body));
                format!("for (int k = 0; k < {by}; k++) {{\n{body}}}")
            }
            Statement::Call(body) => {
                self.helpers += 1;
                let name = format!("helper{}", self.helpers);
                self.function(&format!("void {name}"), body);
                format!("{name}(out, at, flags, f0, f1, f2);")
            }
            Statement::Jump(Jump::Break) => "break;".into(),
            Statement::Jump(Jump::Continue) => "continue;".into(),
            Statement::Jump(Jump::Return) => "return;".into(),
        }
    }
}

fn store(Store { number, guarded }: Store) -> String {
    let text = format!("out[at[{} + i]] += {};", number * ITEMS, number + 1);
    match guarded {
        true => format!("if (i < {GUARD}) {text}"),
        false => text,
    }
}

fn steer(steer: Steer) -> String {
    match steer {
        Steer::Argument(flag) => format!("f{flag}"),
        Steer::Loaded(flag) => format!("flags[{flag}]"),
        Steer::Variable => "v".into(),
        Steer::One => "1".into(),
    }
}
