use ryvas_partition::{Chameleon, Effort, Leiden, Objective, Opossum, Partitioner};
use serde_json::{from_str, to_string};

#[test]
fn parameters_load_with_their_defaults() {
    let strong = Partitioner::new(4).unwrap().with_effort(Effort::Strong);
    assert_eq!(from_str::<Partitioner>(r#"{"k": 4, "effort": "strong"}"#).unwrap(), strong);
    assert_eq!(from_str::<Opossum>(r#"{"k": 4}"#).unwrap(), Opossum::new(4).unwrap());
    assert_eq!(
        from_str::<Leiden>(r#"{"objective": "cpm"}"#).unwrap(),
        Leiden::default().with_objective(Objective::Cpm)
    );
    let rounds = Chameleon::default().with_min_closeness(0.5).unwrap();
    assert_eq!(from_str::<Chameleon>(&to_string(&rounds).unwrap()).unwrap(), rounds);
}

#[test]
fn parameters_are_checked_on_load() {
    assert!(from_str::<Partitioner>(r#"{"k": 0}"#).is_err());
    assert!(from_str::<Opossum>(r#"{"k": 2, "imbalance": -1}"#).is_err());
    assert!(from_str::<Leiden>(r#"{"resolution": -1}"#).is_err());
    assert!(from_str::<Chameleon>(r#"{"part_size": 0}"#).is_err());
}
