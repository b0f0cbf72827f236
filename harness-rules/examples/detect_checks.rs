//! Prints the checks found in this folder: `git ls-files | cargo run --example detect_checks`

fn main() -> std::io::Result<()> {
    let listing = std::io::read_to_string(std::io::stdin())?;
    for check in harness_rules::detect_checks(".".as_ref(), &listing.lines().collect::<Vec<_>>()) {
        println!("{}\t{}\t{}", check.name, check.report.as_deref().unwrap_or("-"), check.run);
    }
    Ok(())
}
