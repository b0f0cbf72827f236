//! What may be done here, and what must be known?
