//! Prints what each report says: `cargo run --example read_report -- [--cases] FILE...`

use std::{fs::File, io::BufReader};

fn main() -> std::io::Result<()> {
    let (flags, files): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg == "--cases");
    for file in files {
        match harness_evidence::read_report(&file, BufReader::new(File::open(&file)?)) {
            Ok(results) => {
                let (counts, early) = (results.counts(), results.stopped_early);
                println!(
                    "{file}: {counts:?}, stopped early: {early}, faults: {:?}",
                    results.faults
                );
                for case in results.cases.iter().filter(|_| !flags.is_empty()) {
                    println!("  {:8}{} {:?}", case.status, case.id, case.message);
                }
            }
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
