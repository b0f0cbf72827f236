use harness_rules::with_tests_of;

use crate::change;

fn file(value: u8, tests: &str) -> String {
    format!(
        "pub fn f() -> u8 {{ {value} }}\n\nmod inner {{\n    const BRACE: char = '}}';\n{tests}}}\n"
    )
}

const OLD: &str = "    #[cfg(test)]\n    mod tests { #[test] fn old() {} }\n";
const NEW: &str =
    "    // Both.\n    #[cfg(test)]\n    mod tests { #[test] fn old() {} #[test] fn new() {} }\n";

#[test]
fn current_tests_go_into_the_module_of_the_base() {
    let applied = with_tests_of(&change("src/lib.rs", &file(1, OLD), &file(2, NEW))).unwrap();
    let words = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(words(&applied), words(&file(1, NEW)));
}

#[test]
fn a_change_to_tests_alone_is_the_file_as_it_is() {
    for before in [file(1, OLD), file(1, ""), file(1, OLD).replace('\n', "\r\n")] {
        assert_eq!(
            with_tests_of(&change("src/lib.rs", &before, &file(1, NEW))),
            Some(file(1, NEW))
        );
    }
}

#[test]
fn without_changed_tests_there_is_nothing_to_apply() {
    assert_eq!(with_tests_of(&change("src/lib.rs", &file(1, OLD), &file(2, OLD))), None);
    assert_eq!(with_tests_of(&change("src/lib.rs", "", &file(2, NEW))), None);
    assert_eq!(
        with_tests_of(&change("src/lib.rs", "fn a() {}", "#[cfg(not(test))] fn a() {}")),
        None
    );
}
