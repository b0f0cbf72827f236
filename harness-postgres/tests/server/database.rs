//! An empty database for each test, on the server that HARNESS_POSTGRES_URL names.

use std::sync::{
    PoisonError, RwLock, RwLockReadGuard,
    atomic::{AtomicU32, Ordering},
};

use harness_core::{Appended, Store, StoreError, Waiting, testing::sample_entry};
use harness_postgres::PostgresStore;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

/// Tests share the server, and one that restarts it has it alone.
static SERVER: RwLock<()> = RwLock::new(());

pub struct Database {
    pub url: String,
    name: String,
    _turn: Result<RwLockReadGuard<'static, ()>, std::sync::RwLockWriteGuard<'static, ()>>,
}

fn server_url() -> String {
    std::env::var("HARNESS_POSTGRES_URL").expect("HARNESS_POSTGRES_URL is set, as by .ci/postgres")
}

fn execute(url: &str, sql: &str) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let mut connection = PgConnection::connect(url).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    });
}

impl Database {
    pub fn new() -> Self {
        Self::create(false)
    }

    /// A database whose server the test may restart.
    pub fn alone() -> Self {
        Self::create(true)
    }

    fn create(alone: bool) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let _turn = match alone {
            true => Err(SERVER.write().unwrap_or_else(PoisonError::into_inner)),
            false => Ok(SERVER.read().unwrap_or_else(PoisonError::into_inner)),
        };
        let name =
            format!("harness_{}_{}", std::process::id(), MADE.fetch_add(1, Ordering::SeqCst));
        let url = server_url();
        execute(&url, &format!("create database {name}"));
        let joint = if url.contains('?') { '&' } else { '?' };
        Self { url: format!("{url}{joint}dbname={name}"), name, _turn }
    }

    pub fn store(&self) -> PostgresStore {
        PostgresStore::connect(&self.url).unwrap()
    }

    pub fn execute(&self, sql: &str) {
        execute(&self.url, sql);
    }

    /// Crashes the server, and waits until it is back.
    pub fn restart(&self) {
        let command = std::env::var("HARNESS_POSTGRES_RESTART").expect("set by .ci/postgres");
        assert!(
            std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success()
        );
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            execute(&server_url(), &format!("drop database {} with (force)", self.name));
        }
    }
}

/// Appends an entry that leaves the task waiting on someone.
pub fn append(
    store: &dyn Store,
    task: &str,
    seq: u64,
    waiting: Waiting,
) -> Result<Appended, StoreError> {
    let (entry, mut summary) =
        sample_entry(&task.parse().unwrap(), seq, &format!("{seq}-{waiting}"));
    summary.waiting = waiting;
    store.append(&entry, &summary)
}
