//! The review page, as a browser shows it.

use crate::repo::*;

const MARKUP: &str = "</pre><img src=x onerror=alert(1)><script>alert(2)</script>";

/// A task at G1 that has something for every part of the page, and markup in every text.
fn at_g1() -> Repo {
    let repo = Repo::buggy();
    let extras = "metrics = [{ name = 'size', run = 'wc -c < billing/rules', max = 500 }]\nartifacts = 'out/*.gif'\n";
    repo.write("harness.toml", &format!("{POLICY}{extras}"));
    repo.write("tests/test_draws.case", r"mkdir -p out; printf 'GIF89a\1\0\1\0\200\0\0\0\0\0\377\377\377,\0\0\0\0\1\0\1\0\0\2\2D\1\0;' > out/receipt.gif");
    repo.commit();
    repo.begin(&format!(
        "{}[[criteria]]\ntext = '{MARKUP}'\n",
        BUG.replace("Refunds round down", MARKUP)
    ));
    repo.write("billing/rules", &format!("whole: same\nhalf: up\n{MARKUP}\x1b[2J\n"));
    repo.write("tests/<img src=x>.case", "true");
    repo.sh("rm tests/test_whole_cent.case");
    repo.agent("verify").refused("test-removed");
    repo.agent(&format!("waive --reason '{MARKUP}'"));
    repo.agent(&format!("opinion --reviewer second --read billing --finding '{MARKUP}'"));
    repo.hand_in();
    repo
}

#[test]
fn its_parts_come_in_the_order_of_their_weight() {
    let page = at_g1().sh("harness review --html");
    let parts = [
        "Decisions for you",
        "Not done or not checked",
        "Criteria",
        "Tests, fixtures",
        "Metrics",
        "Screenshots",
        "Review (opinion",
        "Other changes",
        "Timeline",
    ];
    let places =
        parts.map(|part| page.find(&format!("<h2>{part}")).unwrap_or_else(|| panic!("no {part}")));
    assert!(places.is_sorted(), "{places:?}");
    assert!(
        !page.contains("<script")
            && !page.contains("<img src=x")
            && !page.contains('\x1b')
            && !page.contains("http:")
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_markup_as_text_in_light_and_dark_and_wide_and_narrow() {
    let repo = at_g1();
    repo.sh("harness review --html ~/page.html");
    let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let browser = format!(
        "chromium --headless {sandbox} --disable-gpu --disable-quic --no-first-run --disable-background-networking \
         --disable-component-update --disable-sync --user-data-dir=$HOME/profile file://$HOME/page.html"
    );
    let shown = repo.sh(&format!("{browser} --dump-dom"));
    assert_eq!((shown.matches("<img ").count(), shown.matches("<script").count()), (2, 0));
    assert_has(&shown, &["<h1>&lt;/pre&gt;&lt;img src=x", "Do you accept this result?"]);

    for (name, flags) in [
        ("light", "--window-size=1100,900"),
        ("dark", "--window-size=1100,900 --force-dark-mode"),
        ("narrow", "--window-size=400,900"),
    ] {
        repo.sh(&format!("{browser} {flags} --screenshot=$HOME/{name}.png"));
    }
    assert_eq!(
        repo.sh("cksum ~/light.png ~/dark.png ~/narrow.png | cut -d' ' -f1 | sort -u | wc -l")
            .trim(),
        "3"
    );
}
