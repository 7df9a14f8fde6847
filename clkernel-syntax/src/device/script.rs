//! Lines of guards, in a few allocations however many there are.

#[derive(Debug, Default)]
pub struct Script {
    /// Each line, and then its phrase.
    text: String,
    lengths: Vec<(usize, usize)>,
}

impl Script {
    /// Adds a line that only serves others.
    pub fn plain(&mut self, line: &str) {
        self.guard(line, "");
    }

    /// Adds a line with a phrase for what it protects.
    pub fn guard(&mut self, line: &str, phrase: &str) {
        self.text.extend([line, phrase]);
        self.lengths.push((line.len(), phrase.len()));
    }

    pub fn append(&mut self, other: &Self) {
        self.text += &other.text;
        self.lengths.extend(&other.lengths);
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.lengths
            .iter()
            .scan(self.text.as_str(), |rest, &(line, phrase)| {
                let (line, after) = rest.split_at(line);
                let (phrase, after) = after.split_at(phrase);
                *rest = after;
                Some((line, (!phrase.is_empty()).then_some(phrase)))
            })
    }
}
