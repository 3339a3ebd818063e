use cogline_sim::scenario::Scenario;
use cogline_sim::units::Tick;
use cogline_sim::{Options, Simulation};
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode;

use super::game::Game;
use super::screen;
use crate::replay;

const YARD: &str = r#"
    ground.rows = ["......#", ".......", "......."]
    controllers.spawn = [0, 1]
    items.coal = { stack = 50 }
    entities = [
      { name = "bunker", at = [0, 2], size = [2, 1], chest = { slots = 1, contents = { coal = 37 } } },
      { at = [4, 2], vehicle = { speed = 0.001, route = ["bunker"] } },
      { at = [6, 2], hopper = { hop = "1t" }, brain = { type = "walker", path = "S" } },
    ]
"#;

fn yard() -> Simulation {
    Simulation::new(Scenario::from_text(YARD).load().unwrap().blueprint, Options::new()).unwrap()
}

/// Presses a key on a screen of this size, runs some ticks, and returns the screen.
fn play(game: &mut Game, (width, height): (u16, u16), key: KeyCode, ticks: u32) -> String {
    let (mut terminal, mut scene) = (ratatui::Terminal::new(TestBackend::new(width, height)).unwrap(), None);
    terminal.draw(|frame| scene = Some(screen::draw(frame, game, "yard"))).unwrap();
    game.press(key.into(), &scene.unwrap()).unwrap();
    (0..ticks).for_each(|_| game.tick().unwrap());
    terminal.draw(|frame| drop(screen::draw(frame, game, "yard"))).unwrap();
    terminal.backend().to_string()
}

const SCREEN: (u16, u16) = (80, 24);

#[test]
fn the_map_shows_walls_buildings_vehicles_and_creatures_and_a_tap_is_one_hop() {
    let mut game = Game::new(yard());
    play(&mut game, SCREEN, KeyCode::Enter, 1);
    let screen = play(&mut game, SCREEN, KeyCode::Right, 60);
    for row in [". . . . . . ##", ". @ . . . . . ", "[][]. . <>. W "] {
        assert!(screen.contains(row), "lacks {row:?}:\n{screen}");
    }
}

#[test]
fn a_step_pauses_and_runs_one_tick() {
    assert!(play(&mut Game::new(yard()), SCREEN, KeyCode::Char('.'), 0).contains("yard: tick 1, paused"));
}

#[test]
fn the_selected_entity_shows_its_components() {
    let screen = play(&mut Game::new(yard()), SCREEN, KeyCode::Tab, 0);
    assert!(["bunker", "coal", "37"].iter().all(|word| screen.contains(word)), "{screen}");
}

#[test]
fn a_screen_with_no_room_is_no_trouble() {
    for (width, height) in [(1, 1), (3, 40), (200, 2)] {
        let mut game = Game::new(yard());
        play(&mut game, SCREEN, KeyCode::Tab, 0);
        assert_eq!(play(&mut game, (width, height), KeyCode::Enter, 1).lines().count(), usize::from(height));
    }
}

#[test]
fn a_recording_replays_to_the_same_hash() {
    let mut game = Game::new(yard());
    for key in [KeyCode::Enter, KeyCode::Right, KeyCode::Char('e'), KeyCode::Char('x'), KeyCode::Enter, KeyCode::Up] {
        play(&mut game, SCREEN, key, 11);
    }
    let (file, hash) = (tempfile::NamedTempFile::new().unwrap(), game.simulation.hash().unwrap());
    replay::write(&mut file.as_file(), &game.recording, Tick(66), hash).unwrap();

    let (mut replayed, mut idle) = (yard(), yard());
    let ticks = replay::script(&mut replayed, file.path()).unwrap();
    replayed.step(ticks.0).unwrap();
    idle.step(ticks.0).unwrap();
    assert_eq!(replayed.hash().unwrap(), hash);
    assert_ne!(idle.hash().unwrap(), hash);
}
