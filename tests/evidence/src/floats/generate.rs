//! Short kernels in which products and builtins reach sums by every route: copies, branches, loops,
//! calls, lanes and memory.

use fastrand::Rng;

const HEAD: &str = "\
float square(float v) { return v * v; }
float halved_if(float v, int c) { if (c) return v * 0.37f; return v; }
kernel void floats(global float *out, global const float *a, global const float *b, float c,
                   global const int *at, int width, int height, int n, int flag) {
int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
if (x >= width || y >= height) return;
float p = a[i], q = b[x], r = a[y], h = 0.7f, t[2] = {0.3f, c};
float2 v = (float2)(b[i], c);
";

/// Most programs have none.
const OPTIONS: [&str; 5] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-fp32-correctly-rounded-divide-sqrt",
];

const VARIABLES: [&str; 3] = ["p", "q", "r"];

/// Some are the same for neighbouring work-items, so that a thread can share what it makes of them.
const LEAVES: [&str; 17] = [
    "a[i]",
    "a[i + 1]",
    "b[i]",
    "a[y]",
    "b[x]",
    "b[y]",
    "c",
    "c",
    "1.0f",
    "h",
    "0.3f",
    "(float)n",
    "(float)x",
    "(0.3f * (x & 3) + b[i])",
    "(h * 0.3f + a[i])",
    "v.x",
    "t[flag & 1]",
];

const IN_LOOP: [&str; 5] = [
    "a[x + k]",
    "b[k]",
    "b[y * n + k]",
    "(float)k",
    "(0.3f * k + a[i])",
];

/// Each `$` is an operand.
const OPERATIONS: [&str; 16] = [
    "$ * $",
    "$ * $",
    "$ * $",
    "$ * $",
    "$ + $",
    "$ + $",
    "$ + $",
    "$ - $",
    "$ * $ + $",
    "-$",
    "square($)",
    "halved_if($, flag)",
    "flag ? $ : $",
    "fmax($, $)",
    "fabs($)",
    "mad($, $, $)",
];

const APPROXIMATIONS: [&str; 21] = [
    "native_sin((float)n)",
    "(n * 1e-30f * 1e-10f) * 1e30f * 1e9f",
    "$ / (1 + fabs($))",
    "exp(h)",
    "exp(0.37f * (x % 4))",
    "sin(y + 0.5f)",
    "$ / a[i]",
    "$ / 3",
    "1 / b[i]",
    "$ / n",
    "exp(-fabs($))",
    "exp(b[x])",
    "native_exp(a[y])",
    "sqrt(fabs($))",
    "1 / sqrt(a[i])",
    "rsqrt(b[i])",
    "log(1 + fabs($))",
    "sin($)",
    "pow(a[i], c)",
    "mix($, $, c)",
    "dot(v, (float2)($, $))",
];

pub struct Program {
    pub text: String,
    pub options: &'static str,
    pub is_flat: bool,
}

struct Generator {
    rng: Rng,
    approximates: bool,
    in_loop: bool,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let pragma = ["#pragma OPENCL FP_CONTRACT OFF\n", ""][rng.usize(..16).min(1)];
        let (options, is_flat) = (OPTIONS.get(rng.usize(..24)).unwrap_or(&""), rng.bool());
        let mut generator = Generator {
            approximates: rng.bool(),
            in_loop: false,
            rng,
        };
        let (body, result) = (generator.block(4, 2), generator.expression(1));
        Self {
            text: format!("{pragma}{HEAD}{body}out[i] = p + ({result}) * q * r;\n}}\n"),
            options,
            is_flat,
        }
    }
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn block(&mut self, most: usize, depth: u32) -> String {
        let statements = (0..self.rng.usize(1..=most)).map(|_| self.statement(depth));
        statements.collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (variable, value) = (self.pick(&VARIABLES), self.expression(2));
        match self.rng.u32(..if depth == 0 { 13 } else { 18 }) {
            0..4 => format!("{variable} = {value};\n"),
            4..8 => format!("{variable} += {value};\n"),
            8..10 => format!("{variable} *= {};\n{variable} -= {value};\n", self.leaf()),
            10 if self.rng.bool() => format!("{variable} *= a[at[i]];\n{variable} += {value};\n"),
            10 => format!("v = v * {} + {value};\n", self.leaf()),
            11 if self.rng.bool() => format!("h = {};\n", self.pick(&["0.9f", "h * 0.9f", "c"])),
            11 => format!("t[{}] = {value};\n", self.pick(&["0", "flag & 1"])),
            12 => format!("out[i] += {value};\n{variable} = out[i];\n"),
            13..15 => {
                let condition = self.pick(&["flag", "n > 4", "x & 1", "a[i] > 1"]);
                format!("if ({condition}) {{\n{}}}\n", self.block(2, depth - 1))
            }
            _ => self.repeat(depth),
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        let limit = self.pick(&["n", "n", "n", "3", "40", "width"]);
        let outer = std::mem::replace(&mut self.in_loop, true);
        let body = self.block(2, depth - 1);
        self.in_loop = outer;
        format!("for (int k = 0; k < {limit}; k++) {{\n{body}}}\n")
    }

    fn leaf(&mut self) -> &'static str {
        match self.rng.u32(..4) {
            0 => self.pick(&VARIABLES),
            1 | 2 if self.in_loop => self.pick(&IN_LOOP),
            _ => self.pick(&LEAVES),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..4) == 0 {
            return self.leaf().into();
        }
        let pattern = match self.approximates && self.rng.u32(..3) == 0 {
            true => self.pick(&APPROXIMATIONS),
            false => self.pick(&OPERATIONS),
        };
        let mut text = String::from("(");
        for letter in pattern.chars() {
            match letter {
                '$' => text += &self.expression(depth - 1),
                _ => text.push(letter),
            }
        }
        text + ")"
    }
}
