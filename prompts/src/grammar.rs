//! Turns the schemas of tools into llama.cpp's grammar notation, GBNF.
//!
//! A grammar holds a call to the spelling in which the history shows it later, so that the tokens just
//! generated are still valid in the next prompt. Only the blanks that can follow a string are left free: one
//! token often holds the closing quote and what comes next, as `"}}\n` does, and a model that is denied that
//! token stays inside the string. Bounds and patterns are left to validation, and whatever is not understood
//! admits any value.

use std::collections::HashMap;

use serde_json::Value;

use crate::schema::list;
use crate::{ToolSpec, json};

/// Ends a list of calls even when the model has fallen into a loop.
const MOST_CALLS_IN_A_LIST: usize = 8;
/// Free order takes a rule for each set of properties that may be left, so twice as many for each one more.
const MOST_COUNTED_PROPERTIES: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct CallGrammar {
    /// The grammar governs what follows this text. With none it governs the whole reply, and admits prose too.
    pub trigger: Option<String>,
    pub gbnf: String,
}

/// How a dialect spells values.
pub(crate) struct Notation {
    /// The body of the rule `comma`.
    pub(crate) comma: &'static str,
    /// Defines the rules `string` and `key`, which is any key with its colon.
    pub(crate) text_rules: fn(&mut Grammar),
    /// A key with its colon.
    pub(crate) key: fn(&str) -> String,
    pub(crate) constant: fn(&Value) -> String,
    pub(crate) order: fn(&mut [Property]),
}

pub(crate) const JSON: Notation = Notation {
    comma: r#""," [ \n]?"#,
    text_rules: |grammar| {
        grammar.define("string", r#""\"" string-rest"#);
        grammar.define("string-rest", r#"([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" unicode))* "\"""#);
        // Half a surrogate pair is no character.
        grammar.define(
            "unicode",
            r#"[0-9a-cA-CefEF] hex{3} | [dD] ([0-7] | [89abAB] hex{2} "\\u" [dD] [c-fC-F]) hex{2}"#,
        );
        grammar.define("hex", "[0-9a-fA-F]");
        grammar.define("key", r#"string ": ""#);
    },
    key: |name| json::spaced(&name) + ": ",
    constant: json::spaced,
    // A model that wanted an optional argument first can then still give it.
    order: |properties| properties.sort_by_key(|property| !property.required),
};

pub(crate) struct Property<'a> {
    pub(crate) name: &'a str,
    pub(crate) schema: &'a Value,
    pub(crate) required: bool,
}

/// Its methods return GBNF expressions that can stand in a sequence.
pub(crate) struct Grammar {
    notation: &'static Notation,
    gbnf: String,
    names: HashMap<String, String>,
}

impl Grammar {
    pub(crate) fn new(notation: &'static Notation) -> Self {
        let mut grammar = Self { notation, gbnf: String::new(), names: HashMap::new() };
        grammar.define("comma", notation.comma);
        // For after a closing bracket.
        grammar.define("gap", r#""\n"{0,2}"#);
        grammar.define("any", r#"string | number | boolean | "null" | array | object"#);
        grammar.define("array", r#""[" (any (comma any)*)? "]""#);
        grammar.define("object", r#""{" (key any (comma key any)*)? "}""#);
        grammar.define("boolean", r#""true" | "false""#);
        grammar.define("integer", r#""-"? ("0" | [1-9] [0-9]{0,18})"#);
        grammar.define("number", r#"integer ("." [0-9]{1,20})? ([eE] [+\x2D]? [0-9]{1,2})?"#);
        (notation.text_rules)(&mut grammar);
        grammar
    }

    pub(crate) fn finish(mut self, trigger: Option<&str>, root: &str) -> CallGrammar {
        self.define("root", root);
        CallGrammar { trigger: trigger.map(String::from), gbnf: self.gbnf }
    }

    pub(crate) fn define(&mut self, name: &str, body: &str) {
        self.gbnf += &format!("{name} ::= {body}\n");
    }

    /// A call of any of `tools`, each as `call` describes it.
    pub(crate) fn any_tool(
        &mut self,
        tools: &[ToolSpec],
        call: impl Fn(&mut Self, &ToolSpec) -> String,
    ) -> String {
        let calls: Vec<_> = tools.iter().map(|tool| call(self, tool)).collect();
        self.rule(calls.join(" | "))
    }

    /// A call as [`json::named_call`] writes it, but for its closing brace.
    pub(crate) fn open_named_call(&mut self, tools: &[ToolSpec], arguments_key: &str) -> String {
        self.any_tool(tools, |grammar, tool| {
            let head = format!(r#"{{"name": {}, "{arguments_key}": "#, json::spaced(&tool.name));
            format!("{} {} gap", literal(&head), grammar.object(&tool.parameters))
        })
    }

    /// One call or more, parted by commas.
    pub(crate) fn call_list(&mut self, call: &str) -> String {
        let call = self.rule(call.into());
        format!("{call} (comma {call}){{0,{}}}", MOST_CALLS_IN_A_LIST - 1)
    }

    pub(crate) fn value(&mut self, schema: &Value) -> String {
        if let Some(choices) = choices(schema, self.notation.constant) {
            return choices;
        }
        match schema["type"].as_str() {
            Some(scalar @ ("string" | "integer" | "number" | "boolean")) => scalar.into(),
            Some("object") => self.object(schema),
            Some("array") => {
                let item = self.value(&schema["items"]);
                self.rule(format!(r#""[" ({item} (comma {item})*)? "]""#))
            }
            _ => "any".into(),
        }
    }

    pub(crate) fn object(&mut self, schema: &Value) -> String {
        let key = self.notation.key;
        let members = self.members(schema, |grammar, property| {
            format!("{} {}", literal(&key(property.name)), grammar.value(property.schema))
        });
        members.map_or_else(|| "object".into(), |members| self.rule(format!(r#""{{" {members} "}}""#)))
    }

    /// The properties of `schema` in a fixed order, each at most once, or `None` if it admits any. The rules
    /// grow in step with the number of properties.
    pub(crate) fn members(
        &mut self,
        schema: &Value,
        member: impl Fn(&mut Self, &Property) -> String,
    ) -> Option<String> {
        let properties = self.properties(schema)?;

        // From the last property back: what may come from this one on, and whether it may be nothing.
        let (mut members, mut repeat) = (None, "?");
        for property in properties.iter().rev() {
            let mut body = member(self, property);
            if let Some(later) = members {
                body += &format!(" (comma {later}){repeat}");
                if !property.required {
                    body += &format!(" | {later}");
                }
            }
            if property.required {
                repeat = "";
            }
            members = Some(self.rule(body));
        }
        Some(members.map_or_else(String::new, |members| format!("{members}{repeat}")))
    }

    /// As [`Self::members`] with no commas, but in any order. Past the first few, a property is not counted:
    /// it may be left out or repeated.
    pub(crate) fn members_in_any_order(
        &mut self,
        schema: &Value,
        member: impl Fn(&mut Self, &Property) -> String,
    ) -> Option<String> {
        let properties = self.properties(schema)?;
        let define = |property| {
            let body = member(self, property);
            self.rule(body)
        };
        let members: Vec<_> = properties.iter().map(define).collect();
        let (counted, uncounted) = members.split_at(members.len().min(MOST_COUNTED_PROPERTIES));
        let others =
            if uncounted.is_empty() { String::new() } else { self.rule(uncounted.join(" | ")) + "*" };

        // For each set of counted properties, one bit each: what may follow while those are left.
        let mut rules = vec![others.clone()];
        for left in 1..1_usize << counted.len() {
            let indices = (0..counted.len()).filter(|index| left & (1 << index) != 0);
            let repeat = if indices.clone().any(|index| properties[index].required) { "" } else { "?" };
            let next: Vec<_> =
                indices.map(|index| format!("{} {}", counted[index], rules[left ^ (1 << index)])).collect();
            rules.push(self.rule(format!("{others} ({}){repeat}", next.join(" | "))));
        }
        rules.pop()
    }

    fn properties<'a>(&self, schema: &'a Value) -> Option<Vec<Property<'a>>> {
        let is_required = |name: &str| list(&schema["required"]).iter().any(|item| item == name);
        let mut properties: Vec<_> = schema["properties"]
            .as_object()?
            .iter()
            .map(|(name, schema)| Property { name, schema, required: is_required(name) })
            .collect();
        (self.notation.order)(&mut properties);
        Some(properties)
    }

    /// Defines `name` as any text up to and including the first `end`, whose first character must not recur in it.
    pub(crate) fn define_until(&mut self, name: &str, end: &str) {
        let chars: Vec<char> = end.chars().collect();
        let state = |matched: usize| match matched {
            0 => name.to_owned(),
            _ if matched == chars.len() => String::new(),
            _ => format!("{name}-{matched}"),
        };
        for (matched, &next) in chars.iter().enumerate() {
            let (first, next) = (escape(chars[0]), escape(next));
            let mut body = format!("[^{first}{next}] {name} | [{next}] {}", state(matched + 1));
            if matched > 0 {
                body += &format!(" | [{first}] {}", state(1));
            }
            self.define(&state(matched), &body);
        }
    }

    pub(crate) fn rule(&mut self, body: String) -> String {
        if let Some(name) = self.names.get(&body) {
            return name.clone();
        }
        let name = format!("r{}", self.names.len());
        self.define(&name, &body);
        self.names.insert(body, name.clone());
        name
    }
}

/// One of the values that `schema` enumerates, if it does.
pub(crate) fn choices(schema: &Value, spell: fn(&Value) -> String) -> Option<String> {
    let choices: Vec<_> = schema["enum"].as_array()?.iter().map(|choice| literal(&spell(choice))).collect();
    (!choices.is_empty()).then(|| format!("({})", choices.join(" | ")))
}

/// Any text that does not start with `prefix`.
pub(crate) fn text_without_prefix(prefix: &str) -> String {
    prefix.chars().rev().map(escape).fold(String::new(), |rest, ch| match rest.as_str() {
        "" => format!("([^{ch}] .*)?"),
        _ => format!("([^{ch}] .* | [{ch}] {rest})?"),
    })
}

pub(crate) fn literal(text: &str) -> String {
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Safe both in a literal and in a character class.
fn escape(ch: char) -> String {
    match ch {
        '"' | '\\' | '[' | ']' => format!("\\{ch}"),
        '\n' => "\\n".into(),
        '\0'..' ' | '-' | '^' => format!("\\x{:02X}", u32::from(ch)),
        _ => ch.into(),
    }
}
