//! Gives the variables and functions of the page's scripts short names, which saves a ninth of the
//! page. Properties keep theirs. Like the shrinking before it, it relies on the linter.

use std::collections::HashMap;

const KEYWORDS: &str = "arguments break catch continue delete do else false finally for function if \
    in instanceof new null return this throw true try typeof undefined var void while";
/// The browser's own names. The linter allows the scripts no others.
const GLOBALS: &str = include_str!("../../../page/globals.txt");
/// The commonest first.
const LETTERS: &[u8; 26] = b"etanrioslcdupfmhgbvywkxjqz";

struct Token<'a> {
    text: &'a str,
    is_name: bool,
    /// It is within no brackets.
    is_outermost: bool,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Of the regular expression that `code` begins with, and its flags.
fn pattern_length(code: &str) -> usize {
    let (mut is_escaped, mut in_class) = (true, false);
    let end = code.find(|c| {
        let is_plain = !std::mem::take(&mut is_escaped);
        is_escaped = is_plain && c == '\\';
        in_class = if is_plain && matches!(c, '[' | ']') { c == '[' } else { in_class };
        is_plain && !in_class && c == '/'
    });
    let end = end.map_or(code.len(), |end| end + 1);
    code.len() - code[end..].trim_start_matches(is_word).len()
}

fn tokens(mut code: &str) -> Vec<Token<'_>> {
    let kept: Vec<_> = [KEYWORDS, GLOBALS].into_iter().flat_map(str::split_whitespace).collect();
    let (mut tokens, mut depth, mut last) = (Vec::new(), 0, "");
    while let Some(first) = code.chars().next() {
        let length = match first {
            '\'' => code[1..].find('\'').map_or(code.len(), |end| end + 2),
            '/' if last == "return" || "(,=:!&|?[{;".contains(last) => pattern_length(code),
            _ if is_word(first) => code.len() - code.trim_start_matches(is_word).len(),
            _ => first.len_utf8(),
        };
        let (text, rest) = code.split_at(length);
        let is_property = last == "." || matches!(last, "{" | ",") && rest.starts_with(':');
        let is_name = first.is_ascii_lowercase() && !is_property && !kept.contains(&text);
        depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
        tokens.push(Token { text, is_name, is_outermost: depth == 0 });
        (last, code) = (text, rest);
    }
    tokens
}

/// `E` to `Z`, then `Ee` and so on. The browser has no capitalised name that is so short.
fn shared_name(index: usize) -> String {
    let initial = char::from(LETTERS[index % 26].to_ascii_uppercase());
    match index / 26 {
        0 => initial.to_string(),
        round => format!("{initial}{}", own_name(round - 1)),
    }
}

fn own_name(index: usize) -> String {
    let letter = char::from(LETTERS[index % 26]);
    if index < 26 { letter.to_string() } else { format!("{letter}{}", index / 26) }
}

/// The scripts are shrunk, and share one scope. The first gets the shortest names.
pub(in crate::routes) fn shorten(scripts: &[String]) -> Vec<String> {
    let scripts: Vec<_> = scripts.iter().map(|code| tokens(code)).collect();
    let outermost = scripts.iter().flatten().filter(|token| token.is_name && token.is_outermost);
    let mut uses: HashMap<_, i32> = outermost.map(|token| (token.text, 0)).collect();
    for token in scripts[0].iter().filter(|token| token.is_name) {
        uses.entry(token.text).and_modify(|count| *count += 1);
    }
    let mut ranked: Vec<_> = uses.into_iter().collect();
    ranked.sort_unstable_by_key(|&(name, count)| (-count, name));
    let shared: HashMap<_, _> =
        ranked.iter().enumerate().map(|(index, &(name, _))| (name, shared_name(index))).collect();

    let rename = |script: &Vec<Token>| {
        let (mut code, mut own) = (String::new(), HashMap::new());
        for Token { text, is_name, is_outermost } in script {
            let next = own.len();
            code += match shared.get(text) {
                _ if !is_name => text,
                Some(name) => name.as_str(),
                None => own.entry(*text).or_insert_with(|| own_name(next)).as_str(),
            };
            // Each function starts the alphabet again, so that they compress alike.
            if *is_outermost && matches!(*text, "}" | ";") {
                own.clear();
            }
        }
        code
    };
    scripts.iter().map(rename).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_variables_are_renamed_and_shared_ones_alike_in_all_scripts() {
        let scripts = [
            "function half(sum){return{sum:sum/2,ok:/[/]sum\\//i.test('sum')?sum:document.sum}}",
            "var all=1e3;function twice(part,sum){return half(Number(sum))+all}",
        ];
        let expected = [
            "function E(e){return{sum:e/2,ok:/[/]sum\\//i.test('sum')?e:document.sum}}",
            "var T=1e3;function A(e,t){return E(Number(t))+T}",
        ];
        assert_eq!(shorten(&scripts.map(String::from)), expected);
    }
}
