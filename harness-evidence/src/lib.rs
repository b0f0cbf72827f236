//! What really happened?
