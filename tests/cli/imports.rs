//! Which source files name each other's items.
//!
//! This reads tokens and not a syntax tree, so that it also sees the paths inside macro calls.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The words of a path such as `crate::scene::Scene`. A module is known by its path from the crate's root.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    /// Relative to the folder of sources.
    file: String,
    /// The path behind each name that a `use` brings in.
    imported: BTreeMap<String, ItemPath>,
    /// The paths in its code and in its private `use`s. To re-export an item is not yet to depend on it.
    mentioned: Vec<ItemPath>,
}

/// What a path leads to.
enum Target {
    Module(ItemPath),
    ItemOf(ItemPath),
}

/// A crate's modules, without what is only compiled for tests.
pub struct Imports {
    folder: PathBuf,
    modules: BTreeMap<ItemPath, Module>,
}

impl Imports {
    /// `folder` holds the crate's lib.rs.
    pub fn of_crate(folder: &Path) -> Self {
        let mut imports = Self { folder: folder.to_owned(), modules: BTreeMap::new() };
        imports.read_file(&[], "lib.rs".to_owned());
        imports
    }

    /// The names of the files in each set whose members all depend on each other.
    pub fn circles(&self) -> Vec<String> {
        let dependencies = self.dependencies();
        let reached: BTreeMap<&str, _> =
            dependencies.keys().map(|&file| (file, reached_from(file, &dependencies))).collect();
        let mut circles = BTreeSet::new();
        for (file, others) in &reached {
            let circle: Vec<&str> = others.iter().copied().filter(|other| reached[other].contains(file)).collect();
            if !circle.is_empty() {
                circles.insert(circle.join(", "));
            }
        }
        circles.into_iter().collect()
    }

    /// For each file, the other files that define the items that it names.
    fn dependencies(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut dependencies: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (name, module) in &self.modules {
            let files = dependencies.entry(&module.file).or_default();
            for path in &module.mentioned {
                if let Some(Target::ItemOf(owner)) = self.resolve(name, path) {
                    files.insert(&self.modules[&owner].file);
                }
            }
            files.remove(module.file.as_str());
        }
        dependencies
    }

    /// Follows a path that is written in the module `from`. None if it leads to another crate or is a local name.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Target> {
        let mut module = from.to_vec();
        for (index, word) in path.iter().enumerate() {
            let child = joined(&module, word);
            let is_child = self.modules.contains_key(&child);
            let import = self.modules[&module].imported.get(word);
            // A function may be re-exported under the name of its own module.
            let ends_in_import = import.is_some() && index + 1 == path.len();
            match (word.as_str(), import) {
                ("crate", _) => module.clear(),
                ("super", _) => drop(module.pop()),
                ("self", _) => {}
                _ if is_child && !ends_in_import => module = child,
                (_, Some(import)) if import[0] == *word && !is_child => return None,
                (_, Some(import)) => match self.resolve(&module, import)? {
                    Target::Module(next) => module = next,
                    item => return Some(item),
                },
                (_, None) => return (index > 0).then_some(Target::ItemOf(module)),
            }
        }
        Some(Target::Module(module))
    }

    fn read_file(&mut self, name: &[String], file: String) {
        let text = fs::read_to_string(self.folder.join(&file)).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.modules.insert(name.to_vec(), Module { file, ..Module::default() });
        self.scan(name, text.parse().unwrap());
    }

    /// Reads the module whose `mod` line ends in `body`: its code in braces, or a semicolon.
    fn read_child(&mut self, parent: &[String], word: &str, body: &TokenTree) {
        let name = joined(parent, word);
        if let TokenTree::Group(code) = body {
            let file = self.modules[parent].file.clone();
            self.modules.insert(name.clone(), Module { file, ..Module::default() });
            self.scan(&name, code.stream());
        } else {
            let stem = name.join("/");
            let has_folder = self.folder.join(&stem).join("mod.rs").exists();
            self.read_file(&name, stem + if has_folder { "/mod.rs" } else { ".rs" });
        }
    }

    fn scan(&mut self, name: &[String], code: TokenStream) {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        let mut at = 0;
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            let module = self.modules.get_mut(name).unwrap();
            at += match rest {
                [hash, attribute, ..] if is(hash, "#") && attribute.to_string().replace(' ', "") == "[cfg(test)]" => {
                    rest.iter().position(ends_item).map_or(rest.len(), |end| end + 1)
                }
                [keyword, TokenTree::Ident(word), body, ..] if is(keyword, "mod") => {
                    self.read_child(name, &word.to_string(), body);
                    3
                }
                [keyword, next, ..] if is(keyword, "use") && !is(next, "<") => {
                    let end = rest.iter().position(|token| is(token, ";")).unwrap();
                    // Two tokens back lies the `pub` of `pub(crate)`.
                    let is_public = before.iter().rev().take(2).any(|token| is(token, "pub"));
                    module.add_use(&[], &rest[1..end], is_public);
                    end
                }
                [TokenTree::Ident(_), ..] => {
                    let (path, length) = leading_path(rest);
                    let is_member = matches!(before, [.., other, dot] if is(dot, ".") && !is(other, "."));
                    if !is_member {
                        module.mentioned.push(path);
                    }
                    length
                }
                [TokenTree::Group(group), ..] => {
                    self.scan(name, group.stream());
                    1
                }
                _ => 1,
            };
        }
    }
}

impl Module {
    /// Notes the tree of a `use`, or a branch of one that lies below `prefix`.
    fn add_use(&mut self, prefix: &[String], tree: &[TokenTree], is_public: bool) {
        let (words, length) = leading_path(tree);
        let mut path = [prefix, &words].concat();
        if words == ["self"] && !matches!(tree.last(), Some(TokenTree::Group(_))) {
            path.pop();
        }
        let name = match &tree[length..] {
            [.., TokenTree::Group(branches)] => {
                let branches: Vec<TokenTree> = branches.stream().into_iter().collect();
                for branch in branches.split(|token| is(token, ",")).filter(|branch| !branch.is_empty()) {
                    self.add_use(&path, branch, is_public);
                }
                return;
            }
            // A glob counts as naming some item of its module.
            [.., glob] if is(glob, "*") => return self.mentioned.push(joined(&path, "*")),
            [.., alias] => alias.to_string(),
            [] => path.last().unwrap().clone(),
        };
        if !is_public {
            self.mentioned.push(path.clone());
        }
        self.imported.insert(name, path);
    }
}

/// The path that the tokens start with, and how many tokens it takes.
fn leading_path(tokens: &[TokenTree]) -> (ItemPath, usize) {
    let [TokenTree::Ident(first), ..] = tokens else { return (Vec::new(), 0) };
    let mut path = vec![first.to_string()];
    let mut length = 1;
    while let [colon, second_colon, TokenTree::Ident(word), ..] = &tokens[length..]
        && is(colon, ":")
        && is(second_colon, ":")
    {
        path.push(word.to_string());
        length += 3;
    }
    (path, length)
}

fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is(token, ";") || is(token, ","),
    }
}

/// Whether the token is this word or this mark.
fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

fn joined(path: &[String], word: &str) -> ItemPath {
    [path, &[word.to_owned()]].concat()
}

fn reached_from<'a>(file: &'a str, dependencies: &BTreeMap<&'a str, BTreeSet<&'a str>>) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![file];
    while let Some(file) = pending.pop() {
        pending.extend(dependencies[file].iter().filter(|&&next| reached.insert(next)));
    }
    reached
}
