//! Web addresses: finding them in text, and finding out where they lead.

use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use async_trait::async_trait;
use regex::Regex;
use url::{Host, Url};

use super::failure;
use crate::Error;

const LONGEST_ADDRESS: usize = 4000;

#[async_trait]
pub trait Resolver: Send + Sync {
    /// `host` is a name, or an address with no brackets.
    async fn resolve(&self, host: &str) -> io::Result<Resolved>;
}

/// The connection goes to one of these addresses, and the name is not looked up again.
pub struct Resolved {
    pub addresses: Vec<IpAddr>,
    /// Any of them is on this machine or its own network.
    pub is_private: bool,
}

pub(crate) struct SystemResolver;

#[async_trait]
impl Resolver for SystemResolver {
    async fn resolve(&self, host: &str) -> io::Result<Resolved> {
        let addresses = Vec::from_iter(tokio::net::lookup_host((host, 0)).await?.map(|address| address.ip()));
        Ok(Resolved { is_private: !addresses.iter().copied().all(is_public), addresses })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_reserved = matches!(
                address.octets(),
                [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            !(address.is_private() || address.is_loopback() || address.is_link_local() || is_reserved)
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// As far as can be told with no look-up.
pub(crate) fn is_plainly_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        _ => url.host_str() == Some("localhost"),
    }
}

/// Without its fragment, which is never sent. With no scheme it is taken for `https`.
pub(crate) fn parse_address(text: &str) -> Result<Url, Error> {
    let text = text.trim();
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
    let url =
        url.ok().filter(|url| matches!(url.scheme(), "http" | "https") && text.len() <= LONGEST_ADDRESS);
    let mut url =
        url.ok_or_else(|| failure("That is no web address. Give one that starts with http:// or https://."))?;
    url.set_fragment(None);
    Ok(url)
}

/// Those that start with a scheme or with `www.`.
pub(crate) fn addresses_in(text: &str) -> impl Iterator<Item = Url> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\b(?:https?://|www\.)(?:\[[0-9a-f:]+\]|\([^\s()]*\)|[^\s<>"`«»()\[\]])+"#)
            .expect("it is part of the program")
    });
    ADDRESS.find_iter(text).filter_map(|found| {
        parse_address(found.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*'])).ok()
    })
}

/// Words that may be meant as addresses, such as `example.com/news`.
pub(crate) fn bare_addresses_in(text: &str) -> impl Iterator<Item = Url> {
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '/'));
    words.filter(|word| word.contains('.') && !word.contains('@')).filter_map(|word| parse_address(word).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_address_is_known_in_every_spelling() {
        let hosts = "localhost 127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 \
                     [::1] [::] [::ffff:10.0.0.1] [fd00::1] [fe80::1] [64:ff9b::a00:1] [2002:7f00:1::]";
        for host in hosts.split(' ') {
            assert!(is_plainly_private(&parse_address(host).unwrap()), "{host}");
        }
        for host in ["203.0.113.7", "[2001:db8::1]", "example.com"] {
            assert!(!is_plainly_private(&parse_address(host).unwrap()), "{host}");
        }
        assert!(parse_address("file:///etc/hosts").is_err());
    }

    #[test]
    fn an_address_ends_before_its_sentence_does() {
        let text = "See https://a.test/x_(y)#top, [this](http://b.test/?q=1) or «www.c.test». Not notes.md.";
        assert_eq!(
            Vec::from_iter(addresses_in(text).map(String::from)),
            ["https://a.test/x_(y)", "http://b.test/?q=1", "https://www.c.test/"]
        );
    }
}
