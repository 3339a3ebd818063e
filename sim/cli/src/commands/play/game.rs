//! The state of play: what keys do, and what they record. It knows no terminal.

use cogline_sim::brains::{Controller, Input};
use cogline_sim::units::{Direction, Tick, Tile};
use cogline_sim::{Entity, Error, Simulation};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::scene::{self, Scene};

/// A terminal tells of presses and repeats but not of releases, so a press holds for this long: enough for one hop.
const HOLD: Tick = Tick(7);

/// How far a key moves the view, in tiles.
const PAN: i32 = 4;

pub(super) struct Game {
    pub simulation: Simulation,
    pub is_paused: bool,
    pub has_quit: bool,
    pub selected: Option<Entity>,
    /// How many lines of the selected entity's components are scrolled away.
    pub scroll: u16,
    /// The tile in the middle of the view.
    pub centre: Tile,
    pub is_following: bool,
    /// Each input that the keyboard gave, with its tick.
    pub recording: Vec<(Tick, Input)>,
    pressed: Input,
    stick_until: Tick,
    action_until: Tick,
    /// What the controller was last told to hold.
    held: Input,
}

impl Game {
    pub fn new(simulation: Simulation) -> Self {
        Self {
            centre: scene::first_view(&simulation),
            simulation,
            is_paused: false,
            has_quit: false,
            selected: None,
            scroll: 0,
            is_following: true,
            recording: Vec::new(),
            pressed: Input::default(),
            stick_until: Tick::ZERO,
            action_until: Tick::ZERO,
            held: Input::default(),
        }
    }

    /// Answers a key, which was pressed while `scene` was on the screen.
    pub fn press(&mut self, key: KeyEvent, scene: &Scene) -> Result<(), Error> {
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => self.has_quit = true,
            KeyCode::Char('q') | KeyCode::Esc => self.has_quit = true,
            KeyCode::Up | KeyCode::Char('w') => self.steer(Direction::North),
            KeyCode::Right | KeyCode::Char('d') => self.steer(Direction::East),
            KeyCode::Down | KeyCode::Char('s') => self.steer(Direction::South),
            KeyCode::Left | KeyCode::Char('a') => self.steer(Direction::West),
            KeyCode::Char('e') => (self.pressed.action, self.action_until) = (true, self.simulation.tick() + HOLD),
            KeyCode::Enter => (self.pressed.start, self.is_following) = (true, true),
            KeyCode::Char('x') => self.pressed.exit = true,
            KeyCode::Char(' ') => self.is_paused = !self.is_paused,
            KeyCode::Char('.') => {
                self.is_paused = true;
                self.tick()?;
            }
            KeyCode::Tab => self.select(scene.entities().find(|&entity| Some(entity) > self.selected)),
            KeyCode::BackTab => {
                self.select(scene.entities().rfind(|&entity| self.selected.is_none_or(|now| entity < now)))
            }
            KeyCode::PageDown => self.scroll = self.scroll.saturating_add(5),
            KeyCode::PageUp => self.scroll = self.scroll.saturating_sub(5),
            KeyCode::Char('k') => self.pan(Direction::North),
            KeyCode::Char('l') => self.pan(Direction::East),
            KeyCode::Char('j') => self.pan(Direction::South),
            KeyCode::Char('h') => self.pan(Direction::West),
            KeyCode::Char('f') => self.is_following = true,
            _ => {}
        }
        Ok(())
    }

    /// Runs one tick, with what is pressed.
    pub fn tick(&mut self) -> Result<(), Error> {
        let now = self.simulation.tick();
        self.pressed.direction.take_if(|_| now >= self.stick_until);
        self.pressed.action &= now < self.action_until;
        if self.pressed != self.held {
            self.simulation.set_input(Controller::FIRST, self.pressed);
            self.recording.push((now, self.pressed));
            (self.pressed.start, self.pressed.exit) = (false, false);
            self.held = self.pressed;
        }
        self.simulation.step(1)
    }

    /// The hero's parts; none if the keyboard steers nothing.
    pub fn hero(&self) -> Vec<Entity> {
        self.simulation.controlled_parts(Controller::FIRST)
    }

    fn steer(&mut self, direction: Direction) {
        (self.pressed.direction, self.stick_until) = (Some(direction), self.simulation.tick() + HOLD);
        self.is_following = true;
    }

    fn pan(&mut self, direction: Direction) {
        (self.centre, self.is_following) = (self.centre.towards(direction, PAN), false);
    }

    fn select(&mut self, entity: Option<Entity>) {
        (self.selected, self.scroll) = (entity, 0);
    }
}
