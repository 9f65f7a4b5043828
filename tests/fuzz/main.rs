//! `reprise fuzz` and `reprise minimize`, on the parts of the `maze` fixture.

#[path = "../support/mod.rs"]
mod support;

mod campaigns;
mod minimize;
