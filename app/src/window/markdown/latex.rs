//! Common LaTeX as a line of readable text. A command that is not known stays as it was written.

use std::iter::Peekable;
use std::str::Chars;

use super::parse::push;
use super::{Script, Span, Style};

const DEEPEST: usize = 32;

const SYMBOLS: &str = "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ iota ι \
    kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi φ varphi φ chi χ psi ψ omega ω \
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω times × cdot · div ÷ pm ± mp ∓ \
    le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ equiv ≡ sim ~ propto ∝ ll ≪ gg ≫ infty ∞ partial ∂ nabla ∇ \
    sum ∑ prod ∏ int ∫ in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ emptyset ∅ forall ∀ exists ∃ neg ¬ \
    land ∧ wedge ∧ lor ∨ vee ∨ to → rightarrow → leftarrow ← leftrightarrow ↔ Rightarrow ⇒ implies ⇒ \
    Leftarrow ⇐ Leftrightarrow ⇔ iff ⇔ mapsto ↦ dots … ldots … cdots … circ ° degree ° prime ′ mid | \
    langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ perp ⊥ angle ∠ ell ℓ hbar ħ ast * lt < gt >";
const FUNCTIONS: &str = "sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log ln lg exp lim min max \
    sup inf det dim gcd deg mod";

pub(super) fn spans(formula: &str, style: &Style) -> Vec<Span> {
    let mut reader = Reader { chars: formula.trim().chars().peekable(), depth: 0 };
    let mut spans = Vec::new();
    while reader.chars.peek().is_some() {
        reader.item(&mut spans, style);
    }
    spans
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    depth: usize,
}

impl Reader<'_> {
    /// One character, command or group.
    fn item(&mut self, spans: &mut Vec<Span>, style: &Style) {
        let Some(next) = self.chars.next() else { return };
        self.depth += 1;
        match next {
            _ if self.depth > DEEPEST => put(spans, &next.to_string(), style),
            '{' => self.until('}', spans, style),
            '\\' => self.command(spans, style),
            '^' | '_' if style.script.is_some() => {
                put(spans, &next.to_string(), style);
                self.operand(spans, style);
            }
            '^' => extend(spans, self.argument(&Style { script: Some(Script::Raised), ..style.clone() })),
            '_' => extend(spans, self.argument(&Style { script: Some(Script::Lowered), ..style.clone() })),
            '-' => put(spans, "−", style),
            '&' | '~' => put(spans, " ", style),
            space if space.is_whitespace() => put(spans, " ", style),
            other => put(spans, &other.to_string(), style),
        }
        self.depth -= 1;
    }

    fn until(&mut self, close: char, spans: &mut Vec<Span>, style: &Style) {
        while self.chars.next_if_eq(&close).is_none() && self.chars.peek().is_some() {
            self.item(spans, style);
        }
    }

    fn argument(&mut self, style: &Style) -> Vec<Span> {
        while self.chars.next_if(|next| next.is_whitespace()).is_some() {}
        let mut spans = Vec::new();
        self.item(&mut spans, style);
        spans
    }

    /// An argument, in parentheses unless it is one number or one letter.
    fn operand(&mut self, spans: &mut Vec<Span>, style: &Style) {
        let argument = self.argument(style);
        let on_the_line = argument.iter().filter(|span| span.style.script == style.script);
        let text: String = on_the_line.map(|span| span.text.as_str()).collect();
        let simple =
            text.chars().count() == 1 || text.chars().all(|digit| digit.is_ascii_digit() || digit == '.');
        put(spans, if simple { "" } else { "(" }, style);
        extend(spans, argument);
        put(spans, if simple { "" } else { ")" }, style);
    }

    fn command(&mut self, spans: &mut Vec<Span>, style: &Style) {
        let mut name: String = std::iter::from_fn(|| self.chars.next_if(char::is_ascii_alphabetic)).collect();
        if name.is_empty() {
            name.extend(self.chars.next());
        }
        match name.as_str() {
            "frac" | "dfrac" | "tfrac" => {
                self.operand(spans, style);
                put(spans, "/", style);
                self.operand(spans, style);
            }
            "sqrt" => {
                if self.chars.next_if_eq(&'[').is_some() {
                    self.until(']', spans, &Style { script: Some(Script::Raised), ..style.clone() });
                }
                put(spans, "√", style);
                self.operand(spans, style);
            }
            "mathbf" | "textbf" | "boldsymbol" | "boxed" | "vec" => {
                extend(spans, self.argument(&Style { bold: true, ..style.clone() }));
            }
            "text" | "textrm" | "textit" | "mathrm" | "mathit" | "mathbb" | "mathcal" | "operatorname" => {
                extend(spans, self.argument(style));
            }
            "hat" | "bar" | "overline" => {
                extend(spans, self.argument(style));
                put(spans, if name == "hat" { "\u{302}" } else { "\u{304}" }, style);
            }
            "begin" | "end" => drop(self.argument(style)),
            "left" | "right" => drop(self.chars.next_if_eq(&'.')),
            "displaystyle" | "limits" | "big" | "Big" | "bigg" | "Bigg" | "!" => {}
            "quad" | "qquad" | "," | ";" | ":" | " " => put(spans, " ", style),
            "\\" => put(spans, "\n", style),
            "{" | "}" | "%" | "$" | "&" | "#" | "_" | "|" => put(spans, &name, style),
            function if FUNCTIONS.split(' ').any(|known| known == function) => put(spans, function, style),
            other => match SYMBOLS.split(' ').skip_while(|known| *known != other).nth(1) {
                Some(symbol) if other.starts_with(|first: char| first.is_ascii_alphabetic()) => {
                    put(spans, symbol, style)
                }
                _ => {
                    put(spans, &format!("\\{other}"), style);
                    while self.chars.peek() == Some(&'{') {
                        put(spans, "{", style);
                        self.item(spans, style);
                        put(spans, "}", style);
                    }
                }
            },
        }
    }
}

fn put(spans: &mut Vec<Span>, text: &str, style: &Style) {
    let follows_space = spans.last().is_some_and(|last| last.text.ends_with([' ', '\n']));
    let text = if follows_space { text.trim_start_matches(' ') } else { text };
    if !text.is_empty() {
        push(spans, text, style.clone());
    }
}

fn extend(spans: &mut Vec<Span>, more: Vec<Span>) {
    for span in more.iter() {
        put(spans, &span.text, &span.style);
    }
}

#[cfg(test)]
mod tests {
    use super::super::parse::tests::spell;
    use super::*;

    #[track_caller]
    fn check(formula: &str, expected: &str) {
        assert_eq!(spell(&spans(formula, &Style::default())), expected);
    }

    #[test]
    fn common_formulas_read_as_text() {
        check(r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}", "x = (−b ± √(b↑2↑ − 4ac))/(2a)");
        check(r"\sum_{i=1}^{n} x_i \le \frac12", "∑↓i=1↓↑n↑ x↓i↓ ≤ 1/2");
        check(r"\left( \sin \theta \right) \text{ m/s} \; 5\%", "( sin θ ) m/s 5%");
        check(r"e^{x^2} \sqrt[3]{8}", "e↑x^2↑ ↑3↑√8");
    }

    #[test]
    fn unknown_and_broken_input_stays_visible() {
        check(r"\binom{n}{k}", r"\binom{n}{k}");
        check(r"\frac{a", "a/");
        assert!(spell(&spans(&format!("{}x", "{".repeat(100_000)), &Style::default())).ends_with('x'));
    }
}
