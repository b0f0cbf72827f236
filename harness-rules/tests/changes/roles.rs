use harness_core::evidence::Role::*;
use harness_rules::role_of;

#[test]
fn paths_have_their_conventional_roles() {
    for (role, paths) in [
        (
            Test,
            "test_x.py a/conftest.py test.sh tests/data/a.json src/map/tests.rs a/b_test.go a/testdata/Makefile a.spec.tsx \
            src/__snapshots__/a.snap src/test/java/A.java app/CartTest.kt spec/a_spec.rb Shop.Tests/A.cs Tests/A/B.swift a_test.cc",
        ),
        (
            Runner,
            "pytest.ini web/jest.config.mjs Makefile .config/nextest.toml .cargo/config.toml .github/workflows/ci.yml tsconfig.json",
        ),
        (Policy, "harness.toml api/harness.toml .harness/rules/a.md"),
        (Docs, "README.md docs/a.md LICENSE tests/README.md spec/design.md"),
        (
            Product,
            "Cargo.toml package.json pyproject.toml src/contest.py latest.go src/Audit.java requirements.txt docs/conf.py \
            src/testing/mod.rs license.py src/models/user.verified.ts",
        ),
    ] {
        for path in paths.split_whitespace() {
            assert_eq!(role_of(path), role, "{path}");
        }
    }
}
