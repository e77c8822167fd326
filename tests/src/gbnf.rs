//! A matcher for the part of GBNF that we write. Like llama.cpp's, it keeps a set of stacks, so the size of
//! that set measures what a grammar costs there.

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone)]
enum Symbol {
    Class { negated: bool, ranges: Vec<(char, char)> },
    Rule(usize),
}

/// A rule, one of its alternatives, and a place in that.
type Place = (usize, usize, usize);
type Stacks = HashSet<Vec<Place>>;
type Source<'a> = Peekable<Chars<'a>>;

#[derive(Default)]
pub struct Matcher {
    rules: Vec<Vec<Vec<Symbol>>>,
    names: HashMap<String, usize>,
}

impl Matcher {
    /// Panics on what llama.cpp would refuse.
    pub fn new(gbnf: &str) -> Self {
        let mut matcher = Self::default();
        for line in gbnf.lines() {
            let (name, body) = line.split_once(" ::= ").expect("one rule a line");
            let (rule, mut source) = (matcher.named(name), body.chars().peekable());
            assert!(matcher.rules[rule].is_empty(), "{name} is defined twice");
            matcher.rules[rule] = matcher.alternatives(&mut source);
            assert_eq!(source.next(), None, "in {line}");
        }
        assert!(matcher.rules.iter().all(|rule| !rule.is_empty()), "a rule is undefined in\n{gbnf}");
        matcher
    }

    /// The most stacks that were alive at once, if all of `text` matches.
    pub fn cost(&self, text: &str) -> Option<usize> {
        let mut stacks = self.start();
        let mut most = stacks.len();
        for ch in text.chars() {
            stacks = self.advance(&stacks, ch);
            most = most.max(stacks.len());
        }
        stacks.contains(&Vec::new()).then_some(most)
    }

    /// Follows `text` as far as the grammar goes, and returns the rest if the root is complete there.
    pub fn rest_after_root<'a>(&self, text: &'a str) -> Option<&'a str> {
        let (mut stacks, mut rest) = (self.start(), text);
        for ch in text.chars() {
            let advanced = self.advance(&stacks, ch);
            if advanced.is_empty() {
                break;
            }
            (stacks, rest) = (advanced, &rest[ch.len_utf8()..]);
        }
        stacks.contains(&Vec::new()).then_some(rest)
    }

    fn start(&self) -> Stacks {
        let root = self.names["root"];
        self.settle((0..self.rules[root].len()).map(|choice| vec![(root, choice, 0)]).collect())
    }

    fn advance(&self, stacks: &Stacks, ch: char) -> Stacks {
        let advanced = stacks.iter().cloned().filter_map(|mut stack| {
            let place = stack.last_mut()?;
            let Symbol::Class { negated, ranges } = self.symbol(*place)? else { return None };
            place.2 += 1;
            (ranges.iter().any(|&(low, high)| (low..=high).contains(&ch)) != *negated).then_some(stack)
        });
        self.settle(advanced.collect())
    }

    /// Expands rules until every stack is empty or waits for a character.
    fn settle(&self, mut open: Vec<Vec<Place>>) -> Stacks {
        let mut settled = HashSet::new();
        while let Some(mut stack) = open.pop() {
            assert!(stack.len() < 200, "the grammar recurses on the left, or its stack grows with the text");
            match stack.last().map(|&place| (place, self.symbol(place))) {
                None | Some((_, Some(Symbol::Class { .. }))) => drop(settled.insert(stack)),
                Some((_, None)) => {
                    stack.pop();
                    open.push(stack);
                }
                Some(((rule, choice, at), Some(&Symbol::Rule(inner)))) => {
                    stack.pop();
                    stack.extend(Some((rule, choice, at + 1)).filter(|&next| self.symbol(next).is_some()));
                    open.extend(
                        (0..self.rules[inner].len())
                            .map(|choice| [&stack[..], &[(inner, choice, 0)]].concat()),
                    );
                }
            }
        }
        settled
    }

    fn symbol(&self, (rule, choice, at): Place) -> Option<&Symbol> {
        self.rules[rule][choice].get(at)
    }

    fn named(&mut self, name: &str) -> usize {
        assert!(!name.is_empty() && name.chars().all(is_name_char), "{name:?} is no name");
        *self.names.entry(name.into()).or_insert_with(|| {
            self.rules.push(Vec::new());
            self.rules.len() - 1
        })
    }

    fn anonymous(&mut self, alternatives: Vec<Vec<Symbol>>) -> Vec<Symbol> {
        self.rules.push(alternatives);
        vec![Symbol::Rule(self.rules.len() - 1)]
    }

    fn alternatives(&mut self, source: &mut Source) -> Vec<Vec<Symbol>> {
        let mut alternatives = vec![self.sequence(source)];
        while source.next_if_eq(&'|').is_some() {
            alternatives.push(self.sequence(source));
        }
        alternatives
    }

    fn sequence(&mut self, source: &mut Source) -> Vec<Symbol> {
        let mut items: Vec<Vec<Symbol>> = Vec::new();
        while let Some(ch) = source.next_if(|ch| !"|)".contains(*ch)) {
            let item = match ch {
                ' ' => continue,
                '"' => literal(source),
                '[' => vec![class(source)],
                '.' => vec![Symbol::Class { negated: true, ranges: Vec::new() }],
                '(' => {
                    let group = self.alternatives(source);
                    assert_eq!(source.next(), Some(')'));
                    self.anonymous(group)
                }
                '?' | '*' | '+' | '{' => {
                    let item = items.pop().filter(|item| !item.is_empty()).expect("something to repeat");
                    self.repeat(&item, bounds(ch, source))
                }
                _ => {
                    let rest = std::iter::from_fn(|| source.next_if(|&ch| is_name_char(ch)));
                    vec![Symbol::Rule(self.named(&String::from_iter([ch].into_iter().chain(rest))))]
                }
            };
            items.push(item);
        }
        items.concat()
    }

    fn repeat(&mut self, item: &[Symbol], (least, most): (usize, Option<usize>)) -> Vec<Symbol> {
        let mut tail = if most.is_none() { vec![Symbol::Rule(self.rules.len())] } else { Vec::new() };
        for _ in 0..most.map_or(1, |most| most - least) {
            tail = self.anonymous(vec![[item, &tail].concat(), Vec::new()]);
        }
        [vec![item; least].concat(), tail].concat()
    }
}

fn is_name_char(ch: char) -> bool {
    ch.is_ascii_alphanumeric() || ch == '-'
}

fn bounds(operator: char, source: &mut Source) -> (usize, Option<usize>) {
    match operator {
        '?' => (0, Some(1)),
        '*' => (0, None),
        '+' => (1, None),
        _ => {
            let text: String = source.take_while(|&ch| ch != '}').collect();
            let (least, most) = text.split_once(',').unwrap_or((&text, &text));
            let count = |digits: &str| digits.parse().expect("a count");
            (count(least), (!most.is_empty()).then(|| count(most)))
        }
    }
}

fn literal(source: &mut Source) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    while source.next_if_eq(&'"').is_none() {
        let ch = character(source);
        symbols.push(Symbol::Class { negated: false, ranges: vec![(ch, ch)] });
    }
    symbols
}

fn class(source: &mut Source) -> Symbol {
    let (negated, mut ranges) = (source.next_if_eq(&'^').is_some(), Vec::new());
    while source.next_if_eq(&']').is_none() {
        let low = character(source);
        ranges.push((low, if source.next_if_eq(&'-').is_some() { character(source) } else { low }));
    }
    Symbol::Class { negated, ranges }
}

fn character(source: &mut Source) -> char {
    if source.next_if_eq(&'\\').is_none() {
        return source.next().expect("a closing quote or bracket");
    }
    match source.next() {
        Some('n') => '\n',
        Some('t') => '\t',
        Some('x') => {
            u8::from_str_radix(&source.take(2).collect::<String>(), 16).expect("two hex digits").into()
        }
        Some(ch @ ('\\' | '"' | '[' | ']')) => ch,
        other => panic!("unknown escape {other:?}"),
    }
}
