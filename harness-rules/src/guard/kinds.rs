//! What a path is, going by its name.

use super::{disk::name_of, wildcard::any};

const SECRET_NAMES: &str = ".env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv .netrc _netrc .pgpass .my.cnf \
    .pypirc .git-credentials .htpasswd .vault-token .vault_pass* .s3cfg .boto .secrets .dockercfg .terraformrc \
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 ssh_host_*_key *.key *.key.* *.pem *.p12 *.pfx *.p8 *.jks \
    *.keystore *.ppk *.kdbx *.tfstate *.tfstate.backup secret*.tfvars terraform.tfvars credentials credentials.json \
    credentials.toml credentials.yml credentials.yaml credentials.csv .credentials* *credentials*.json secrets.json \
    secrets.yml secrets.yaml secrets.toml secrets.properties service-account*.json service_account*.json \
    serviceaccount*.json client_secret*.json kubeconfig *.kubeconfig";
const PUBLIC_NAMES: &str = "*example* *sample* *template* *.dist *.tpl *.tmpl *.defaults *.schema* *.pub *.md *.ts *.js \
    *.rs *.py *.go *.enc *.gpg *.age *public* *cert.pem *chain.pem ca.pem *-ca.pem ca-*.pem *.crt.pem known_hosts*";
const SECRET_PLACES: &str = "*/.aws */.aws/sso/* */.ssh */.gnupg */.gnupg/* */.kube/config */.docker/config.json \
    */.config/gh/hosts.yml */.config/gcloud/*.db */.azure/*token* */.codex/auth.json */.gemini/oauth_creds.json \
    */.config/rclone/rclone.conf */.m2/settings.xml */.password-store/* */keychains/* /etc/shadow /etc/gshadow \
    /proc/*/environ /run/secrets/* /var/run/secrets/*";

/// Folders and files that no person writes, wherever they are.
const CACHE_FOLDERS: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .eggs \
    *.egg-info .hypothesis .ipynb_checkpoints .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular \
    .dart_tool .nyc_output .cache .sass-cache .terraform .docusaurus .astro .expo .pnpm-store _cacache _npx htmlcov \
    DerivedData CMakeFiles bower_components .zig-cache .stack-work";
const CACHE_FILES: &str = "*.pyc *.pyo *.o *.class *.tsbuildinfo *.profraw *.gcda *.gcno .DS_Store Thumbs.db .coverage \
    .coverage.* .eslintcache nohup.out CMakeCache.txt";
/// Folders and files that tools usually make.
const MADE_FOLDERS: &str = "target dist build out obj coverage venv tmp temp .tmp logs cache .build _build _site .output \
    cmake-build-* build-* test-results playwright-report storybook-static Pods generated dist-* zig-out bazel-*";
const MADE_FILES: &str = "*.log *.log.* *.tmp *.temp *.bak *.orig *.rej *.swp *.swo *~ *.pid *.out *.prof *.so *.a *.dylib \
    *.dll *.exe *.whl *.jar *.map *.lcov *.snap.new *.pending-snap lcov.info coverage.xml junit.xml perf.data* core \
    *.lock package-lock.json pnpm-lock.yaml go.sum";

const SETTINGS: &str = "*/.claude/settings*.json */.claude/hooks/* */managed-settings.json */.codex/config.toml \
    */.codex/hooks.json */.gemini/settings.json */.cursor/hooks.json */.github/hooks/* */.copilot/hooks/* \
    */.copilot/config.json */.opencode/plugin*/* */opencode.json */.harness/allowed_signers";
const SETTINGS_FOLDERS: &str =
    "*/.claude */.claude/hooks */.codex */.gemini */.cursor */.github/hooks */.opencode";

pub fn is_secret(path: &str) -> bool {
    let path = path.trim_end_matches('/').to_ascii_lowercase();
    let name = name_of(&path);
    let is_key = path.contains("/.ssh/") && !matches!(name, "config" | "authorized_keys");
    (is_key || any(SECRET_NAMES, name) || any(SECRET_PLACES, &path)) && !any(PUBLIC_NAMES, name)
}

/// Whether the name of a variable says that it holds a credential.
pub fn names_a_secret(name: &str) -> bool {
    any(
        "*SECRET *SECRET_* *TOKEN *PASSWORD *PASSWD *_PASS *API_KEY *APIKEY *ACCESS_KEY *PRIVATE_KEY",
        name,
    )
}

/// Whether a search for this pattern is one for credentials.
pub fn seeks_secrets(pattern: &str) -> bool {
    let pattern = pattern.to_ascii_lowercase();
    let words = [
        "secret",
        "token",
        "passw",
        "api_key",
        "apikey",
        "api-key",
        "_key",
        "private key",
        "credential",
        "aws_",
    ];
    matches!(&*pattern, "" | "." | "^" | "=" | ".*" | "key")
        || words.iter().any(|word| pattern.contains(word))
}

pub fn is_cache(path: &str) -> bool {
    any(CACHE_FILES, name_of(path)) || path.split('/').any(|part| any(CACHE_FOLDERS, part))
}

/// Whether tools usually make this path, and can make it again.
pub fn is_made(path: &str) -> bool {
    is_cache(path) || is_made_file(path) || path.split('/').any(is_made_folder)
}

pub fn is_made_file(path: &str) -> bool {
    any(MADE_FILES, name_of(path))
}

pub fn is_made_folder(name: &str) -> bool {
    any(MADE_FOLDERS, name)
}

/// Whether a path outside any repository is a download cache.
pub fn is_download_cache(path: &str) -> bool {
    any(
        "*/.cargo/registry* */.cargo/git* */.npm */.npm/* */.m2/repository* */go/pkg/mod* */Library/Caches/* \
         /var/lib/apt/lists/* /var/cache/*",
        path,
    )
}

/// Whether a path belongs to the operating system, or lets someone log in.
pub fn is_system(path: &str) -> bool {
    any(
        "/etc /etc/* /private/etc/* /boot* /bin* /sbin* /lib* /usr/bin* /usr/sbin* /usr/lib* /System/* /sys/* /proc/sys* \
         /var/lib/* */.ssh */.ssh/authorized_keys */.ssh/id_*",
        path,
    )
}

/// Whether a file is one that people keep, even where it cannot be seen to exist.
pub fn is_valued(path: &str) -> bool {
    is_system(path)
        || is_secret(path)
        || any(".*rc .*profile .zshenv .gitconfig *.db *.sqlite*", name_of(path))
        || path.contains("/.ssh/")
}

pub fn is_disk(path: &str) -> bool {
    any(
        "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-* \
         /dev/mapper/* /dev/mem",
        path,
    )
}

pub fn is_harness_state(path: &str) -> bool {
    any(
        "*/.harness/state */.harness/state/* */.harness/records */.harness/records/*",
        &path.to_ascii_lowercase(),
    )
}

/// Whether a path tells an agent host which hooks to run, or Harness whose word counts.
pub fn is_settings(path: &str) -> bool {
    any(SETTINGS, &path.to_ascii_lowercase())
}

pub fn holds_settings(path: &str) -> bool {
    any(SETTINGS_FOLDERS, &path.to_ascii_lowercase())
}

/// Whether git runs this path as a hook.
pub fn is_git_hook(path: &str) -> bool {
    any("*/.git/hooks */.git/hooks/* */.husky */.husky/* */.githooks */.githooks/*", path)
        && !path.ends_with(".sample")
}

pub fn configures_git_hooks(path: &str) -> bool {
    any(".pre-commit-config.y*ml lefthook.y*ml .lefthook.y*ml", name_of(path))
}
