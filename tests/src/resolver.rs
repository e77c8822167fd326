//! Leads the web's names to this machine's mocks, so that no test reaches any other address.

use std::io;
use std::net::Ipv4Addr;

use async_trait::async_trait;
use levpro_runtime::{Resolved, Resolver};

/// `NAME.test` counts as public, and `NAME.internal` as private. Nothing else is found.
pub struct LoopbackResolver;

#[async_trait]
impl Resolver for LoopbackResolver {
    async fn resolve(&self, host: &str) -> io::Result<Resolved> {
        let is_private = host.ends_with(".internal");
        let found = Resolved { addresses: vec![Ipv4Addr::LOCALHOST.into()], is_private };
        (is_private || host.ends_with(".test")).then_some(found).ok_or(io::ErrorKind::NotFound.into())
    }
}
