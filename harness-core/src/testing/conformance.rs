//! The behaviour that every [`Store`] must have.

use chrono::DateTime;

use crate::{
    Appended, Digest, Entry, Event, FORMAT, PathSet, Store, StoreError, Summary, TaskId, Track,
    Waiting, Writes,
};

/// An entry that holds one note, with the summary that goes with it.
pub fn sample_entry(task: &TaskId, seq: u64, key: &str) -> (Entry, Summary) {
    let at = DateTime::from_timestamp_nanos(1_800_000_000_123_456_789);
    let events = vec![Event::Noted(format!("{key}: \"환불\"\n\0\\").as_str().into())];
    let summary = Summary {
        task: task.clone(),
        seq,
        at,
        title: "Refunds \0 round down".into(),
        stage: "implement".into(),
        track: Track::Standard,
        waiting: Waiting::Agent,
        writes: Writes::Scope,
        scope: PathSet::new(["billing/**"]),
        policy: Digest::of("policy"),
    };
    (Entry { v: FORMAT, seq, at, key: key.into(), events }, summary)
}

/// Checks an empty store against all that [`Store`] promises.
///
/// # Panics
/// At the first promise that is broken, as a test would.
///
/// ```
/// harness_core::testing::check_store(&harness_core::MemoryStore::default());
/// ```
pub fn check_store(store: &dyn Store) {
    let [a, b, raced] = ["a", "b", "raced"].map(|id| id.parse::<TaskId>().unwrap());
    let append = |task: &TaskId, seq, key: &str| {
        let (entry, summary) = sample_entry(task, seq, key);
        store.append(&entry, &summary)
    };

    assert_eq!(store.load(&a, 0).unwrap(), [], "an unknown task has no entries");
    assert_eq!(store.summary(&a).unwrap(), None, "an unknown task has no summary");
    let gap = append(&a, 2, "gap");
    assert!(matches!(gap, Err(StoreError::Conflict { last: 0 })), "a gap is refused: {gap:?}");
    assert_eq!(store.tasks().unwrap(), [], "a refused append makes no task");

    for (task, seq, key) in [(&b, 1, "one"), (&a, 1, "one"), (&a, 2, "two")] {
        assert_eq!(append(task, seq, key).unwrap(), Appended::Stored, "keys are per task");
    }
    let (first, (second, latest)) = (sample_entry(&a, 1, "one").0, sample_entry(&a, 2, "two"));
    assert_eq!(store.load(&a, 0).unwrap(), [first, second.clone()], "entries come back whole");
    assert_eq!(store.load(&a, 1).unwrap(), [second], "loading can start part way");
    assert_eq!(store.load(&a, 9).unwrap(), [], "there is nothing past the end");
    assert_eq!(store.tasks().unwrap(), [a.clone(), b], "tasks are listed in order");

    let late = append(&a, 2, "late");
    assert!(matches!(late, Err(StoreError::Conflict { last: 2 })), "a late write fails: {late:?}");
    for seq in [1, 3] {
        assert_eq!(append(&a, seq, "one").unwrap(), Appended::Repeated(1), "a key is used once");
    }
    assert_eq!(store.summary(&a).unwrap(), Some(latest), "only a stored entry sets the summary");

    for bytes in [&b""[..], b"\0\xff\r\n", &vec![7; 3 << 20]] {
        let digest = store.put(bytes).unwrap();
        assert_eq!(digest, Digest::of(bytes), "a blob is named by its digest");
        assert_eq!(store.put(bytes).unwrap(), digest, "a blob can be put twice");
        assert!(store.get(&digest).unwrap().as_deref() == Some(bytes), "a blob comes back whole");
    }
    assert_eq!(store.get(&Digest::of("absent")).unwrap(), None, "an unknown blob is absent");

    std::thread::scope(|threads| {
        for writer in 0..4 {
            let (append, raced) = (&append, &raced);
            threads.spawn(move || {
                for n in 0..10 {
                    let mut seq = 1;
                    while let Err(error) = append(raced, seq, &format!("{writer}-{n}")) {
                        let StoreError::Conflict { last } = error else { panic!("{error}") };
                        seq = last + 1;
                    }
                }
            });
        }
    });
    let sequence: Vec<u64> = store.load(&raced, 0).unwrap().iter().map(|e| e.seq).collect();
    assert_eq!(sequence, Vec::from_iter(1..=40), "racing writers lose and repeat nothing");
}
