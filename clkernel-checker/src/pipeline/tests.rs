//! Snapshots of what each pass does, and attempts to get an unguarded access past the last step.
//!
//! `tests/snapshots/PASS.cl` has a kernel `k`, and `PASS.diff` the change that the pass makes to its
//! module. `UPDATE_EXPECT=1` rewrites those.

use std::path::PathBuf;
use std::{fs, iter};

use expect_test::expect_file;

use super::{PASSES, Pass, always, run};
use crate::ir::{Module, Statement, StatementKind, Type, visit_mut};
use crate::print::Printer;
use crate::safeguard::Context;
use crate::{ProvedKernel, Refusal, Variant};

pub fn snapshot_path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "snapshots", name]
        .iter()
        .collect()
}

pub fn program(source: &str) -> clkernel_syntax::typed::Program {
    let mut input = clkernel_syntax::Input::new("test.cl", source, ".");
    input.options = clkernel_syntax::Options::parse("-cl-std=CL2.0").0;
    clkernel_syntax::read(&input)
}

fn proved(source: &str) -> ProvedKernel {
    let program = program(source);
    ProvedKernel::new(&program, program.kernel("k").unwrap()).unwrap()
}

pub fn diff(before: &Module, after: &Module) -> String {
    let (before, after) = (before.to_string(), after.to_string());
    let diff = similar::TextDiff::from_lines(&before, &after);
    diff.unified_diff()
        .context_radius(usize::MAX / 4)
        .to_string()
}

/// The change that the pass at this place in the list makes under one variant.
fn change(kernel: &ProvedKernel, place: usize, variant: &Variant) -> String {
    let mut module = kernel.module.clone();
    let mut context = Context::new(&module, &kernel.proof, &kernel.reach, variant);
    for pass in PASSES[..place]
        .iter()
        .filter(|pass| (pass.applies)(variant))
    {
        (pass.run)(&mut module, &mut context);
    }
    let before = module.clone();
    (PASSES[place].run)(&mut module, &mut context);
    module.validate().unwrap();
    diff(&before, &module)
}

#[test]
fn each_pass_makes_the_change_in_its_snapshot() {
    for (place, pass) in PASSES.iter().enumerate() {
        let source = fs::read_to_string(snapshot_path(&format!("{}.cl", pass.name)));
        let kernel = proved(&source.unwrap_or_else(|_| panic!("`{}` has no snapshot", pass.name)));
        // Padding lengthens a snapshot, so variants without it come first.
        let mut variants = Vec::from_iter(iter::once(Variant::default()).chain(Variant::samples()));
        variants.sort_by_key(|variant| variant.launch.padded);
        let variants = variants.into_iter();
        let mut changes = variants
            .filter(pass.applies)
            .map(|variant| change(&kernel, place, &variant));
        let change = changes.find(|change| !change.is_empty());
        let change = change.unwrap_or_else(|| panic!("`{}` leaves its kernel as it is", pass.name));
        expect_file![snapshot_path(&format!("{}.diff", pass.name))].assert_eq(&change);
    }
}

const PROVED: &str =
    "kernel void k(global int *a, int n) { int i = get_global_id(0); if (i < n) a[i] = 1; }";
const CHECKED: &str = "kernel void k(global int *a, global const int *at) { a[at[0]] = 1; }";

type Mistake = fn(&mut Module, &mut Context);

/// The printed text, with one more pass before the named one, or at the end.
fn with_mistake(source: &str, mistake: Mistake, before: Option<&str>) -> Result<String, Refusal> {
    let mut passes = PASSES.to_vec();
    let place = passes.iter().position(|pass| Some(pass.name) == before);
    let pass = Pass {
        name: "a mistake",
        run: mistake,
        applies: always,
    };
    passes.insert(place.unwrap_or(passes.len()), pass);

    let (kernel, variant) = (proved(source), Variant::default());
    let mut module = kernel.module.clone();
    let mut context = Context::new(&module, &kernel.proof, &kernel.reach, &variant);
    run(&mut module, &mut context, &passes)?;
    Ok(Printer::new(&module, &kernel.places, "").program().text)
}

fn change_store(module: &mut Module, mut change: impl FnMut(&mut Statement)) {
    visit_mut(&mut module.functions[0].body, &mut |statement| {
        if matches!(statement.kind, StatementKind::Store(..)) {
            change(statement);
        }
    });
}

fn the_store(module: &mut Module) -> Statement {
    let mut store = None;
    change_store(module, |statement| store = Some(statement.clone()));
    store.unwrap()
}

fn add_access(module: &mut Module, _: &mut Context) {
    let mut store = the_store(module);
    let site = store.site_mut().unwrap();
    *site = module.pool.sites.add(module.pool.sites[*site].clone());
    module.functions[0].body.push(store);
}

fn copy_access(module: &mut Module, _: &mut Context) {
    let store = the_store(module);
    module.functions[0].body.push(store);
}

fn move_access_out_of_its_branch(module: &mut Module, _: &mut Context) {
    let store = the_store(module);
    change_store(module, |statement| {
        statement.kind = StatementKind::barrier()
    });
    module.functions[0].body.push(store);
}

fn shift_access(module: &mut Module, _: &mut Context) {
    change_store(module, |store| {
        store.access_mut().unwrap().offset.constant += 4
    });
}

fn replace_index(module: &mut Module, _: &mut Context) {
    let index = module.pool.integer(1000, Type::INT);
    change_store(module, |store| {
        store.access_mut().unwrap().offset.terms[0].index = index
    });
}

const MISTAKES: [Mistake; 4] = [
    add_access,
    move_access_out_of_its_branch,
    shift_access,
    replace_index,
];

#[test]
fn an_access_that_a_pass_adds_or_alters_gets_a_check() {
    let has_check = |mistake| {
        with_mistake(PROVED, mistake, Some("checks"))
            .unwrap()
            .contains("ck_fault(ck")
    };
    assert!(!has_check(|_, _| ()));
    for (number, mistake) in MISTAKES.into_iter().enumerate() {
        assert!(has_check(mistake), "mistake {number}");
    }
}

#[test]
fn an_access_that_is_added_or_altered_after_the_checks_is_refused() {
    for source in [PROVED, CHECKED] {
        assert!(with_mistake(source, |_, _| (), None).is_ok());
        for (number, mistake) in MISTAKES.into_iter().enumerate() {
            let refusal =
                with_mistake(source, mistake, None).expect_err(&format!("mistake {number}"));
            assert!(refusal.what.contains("neither checked nor proved"));
        }
    }
}

#[test]
fn a_second_access_at_one_site_is_refused() {
    for before in [Some("checks"), None] {
        assert!(with_mistake(PROVED, copy_access, before).is_err());
    }
}

#[test]
fn a_check_whose_test_is_replaced_is_refused() {
    let weaken: Mistake = |module, _| {
        let always = module.pool.integer(1, Type::INT);
        visit_mut(&mut module.functions[0].body, &mut |statement| {
            if let StatementKind::If(test, ..) = &mut statement.kind {
                *test = always;
            }
        });
    };
    assert!(with_mistake(CHECKED, weaken, None).is_err());
}

#[test]
fn the_validator_names_what_is_malformed() {
    let flaw = |spoil: fn(&mut Module)| {
        let mut module = proved(CHECKED).module.clone();
        assert_eq!(module.validate(), Ok(()));
        spoil(&mut module);
        module.validate().unwrap_err()
    };
    let stray_jump =
        flaw(|module| module.functions[0].body[0].kind = StatementKind::Exit(module.pool.label()));
    assert!(stray_jump.contains("is not within it"), "{stray_jump}");

    let unset = flaw(|module| drop(module.functions[0].body.remove(0)));
    assert!(unset.contains("is read before it is set"), "{unset}");

    let wrong_type =
        flaw(|module| change_store(module, |store| store.access_mut().unwrap().ty = Type::LONG));
    assert!(wrong_type.contains("stands where"), "{wrong_type}");
}
