//! Traces whose one input is a call of a method, as concolic testing makes them.
//!
//! Recording each of a thousand calls would take a process each. So such a trace may be a sketch:
//! the input alone, with no schedule around it. A sketch can only be followed as a guide.

use super::{
    Header, Life, Name, NameId, Profile, Record, SiteId, Start, TaskEnd, TaskId, TaskKind, Trace,
    Value, guess,
};

const TYPE: &str = "call";

impl Trace {
    /// A trace of this build on this device in which nothing happens, for [`Trace::with_call`].
    pub fn blank(header: &Header, device: Profile) -> Self {
        let mut trace = Self::new(Header {
            app: header.app.clone(),
            ..Header::default()
        });
        trace.lives.push(Life {
            records: vec![Record::Device(device.into())],
            ..Life::default()
        });
        trace
    }

    /// The sketch of a call of `method`, whose `inputs` are in the runtime's JSON.
    pub fn with_call(&self, method: &str, inputs: &str) -> Self {
        let [looper, input] = ["main", "input"].map(|text| {
            let name = Name {
                id: NameId::NONE,
                creator: TaskId::NONE,
                site: SiteId::NONE,
                ordinal: 0,
                text: text.into(),
            };
            Name {
                id: NameId(guess::described(text)),
                ..name
            }
        });
        let task = TaskId(guess::task(input.id, 0));
        let fields = [("method", method), ("inputs", inputs)]
            .map(|(key, text)| (key.into(), Value::Text(text.into())));
        let payload = Value::Record(TYPE.into(), fields.into());
        let start = Start {
            task,
            kind: TaskKind::Input,
            name: input.id,
            looper: looper.id,
            cause: TaskId::NONE,
            time: 0,
            payload,
        };
        let end = Record::End {
            task,
            how: TaskEnd::RanAppCode,
        };
        let mut trace = self.clone();
        if let Some(life) = trace.lives.last_mut() {
            life.records.extend([
                Record::Name(looper),
                Record::Name(input),
                Record::Start(start),
                end,
                Record::Finish,
            ]);
        }
        trace
    }

    /// The inputs of its call, if it has one.
    pub fn call(&self) -> Option<&str> {
        let mut inputs = self
            .lives
            .iter()
            .flat_map(Life::starts)
            .map(|it| &it.payload);
        inputs
            .find(|it| it.type_name() == Some(TYPE))?
            .field("inputs")
            .text()
    }

    /// Whether it has a call and no recorded start of the process.
    pub fn is_sketch(&self) -> bool {
        let first = self.lives.first().and_then(|life| life.starts().next());
        first.is_some_and(|it| it.payload.type_name() == Some(TYPE))
    }
}
