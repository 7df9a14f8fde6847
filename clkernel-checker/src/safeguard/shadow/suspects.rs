//! Picks the objects that need a shadow, and the accesses that must be noted in it.

use std::collections::{BTreeSet, HashMap};

use super::roles::{Participant, Role, participants};
use crate::ir::{Module, ObjectId};
use crate::plan::RacyObjects;
use crate::proof::Proof;

/// The objects that need a shadow unless they are proved free of races.
pub fn suspect_objects(module: &Module, proof: &Proof, disjoint: bool) -> RacyObjects {
    let suspects = suspects(module, proof, disjoint, RacyObjects::ALL);
    let objects = suspects.into_iter().flat_map(|suspect| suspect.objects);
    objects.map(|object| object.index()).collect()
}

/// The accesses that may race, each with only those of the `racy` objects on which it may. Unless
/// the buffers are `disjoint`, any may be another.
pub fn suspects(
    module: &Module,
    proof: &Proof,
    disjoint: bool,
    racy: RacyObjects,
) -> Vec<Participant> {
    let mut participants = participants(module, |site| proof.origins(site), disjoint);
    let storage = |object: ObjectId| (disjoint || !module.pool.is_buffer(object)).then_some(object);

    let mut roles: HashMap<_, BTreeSet<Role>> = HashMap::new();
    for participant in &participants {
        for &object in &participant.objects {
            if participant.role == Role::Read || module.pool.objects[object].writable {
                (roles.entry(storage(object)).or_default()).insert(participant.role);
            }
        }
    }
    let conflict = |roles: &BTreeSet<Role>| roles.len() > 1 || roles.contains(&Role::Write);
    for participant in &mut participants {
        (participant.objects).retain(|&object| {
            racy.contains(object.index()) && roles.get(&storage(object)).is_some_and(conflict)
        });
    }
    participants.retain(|participant| !participant.objects.is_empty());
    participants
}
