//! Draws the map, the selected entity and the keys.

use cogline_sim::blueprint::EntityIndex;
use cogline_sim::units::{Size, Tile};
use cogline_sim::{Entity, Simulation};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Wrap};

use super::game::Game;
use super::scene::{self, Scene};

const KEYS: &str = "Enter join  arrows move  x leave  Space pause  . step  Tab select  hjkl view  q quit";

/// Draws one frame, and returns what is on it.
pub(super) fn draw(frame: &mut Frame, game: &mut Game, title: &str) -> Scene {
    let [top, keys] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
    let selected = game.selected.filter(|&entity| game.simulation.world().contains(entity));
    let panel_width = Constraint::Length(if selected.is_some() { (top.width / 2).min(48) } else { 0 });
    let [map, panel] = Layout::horizontal([Constraint::Fill(1), panel_width]).areas(top);

    let state = if game.is_paused { ", paused" } else { "" };
    let border = Block::bordered().title(format!(" {title}: tick {}{state} ", game.simulation.tick().0));
    let size = Size { width: border.inner(map).width / 2, height: border.inner(map).height };
    let followed = selected
        .into_iter()
        .chain(game.hero().into_iter().rev())
        .find_map(|entity| scene::tile_of(&game.simulation, entity));
    if let Some(tile) = followed.filter(|_| game.is_following) {
        game.centre = keeping_in_view(tile, game.centre, size);
    }
    let scene = Scene::look(&game.simulation, game.centre, size);
    let rows = (0..size.height).map(|y| {
        let tiles = (0..size.width)
            .map(|x| Tile::new(scene.corner.x.saturating_add(x.into()), scene.corner.y.saturating_add(y.into())));
        tiles.map(|tile| cell(&game.simulation, &scene, tile, selected)).collect::<Line>()
    });
    frame.render_widget(Paragraph::new(rows.collect::<Vec<_>>()).block(border), map);
    if let Some(entity) = selected {
        let border = Block::bordered().title(format!(" {} ", game.simulation.names().label(EntityIndex::of(entity))));
        let components = Paragraph::new(components(&game.simulation, entity)).wrap(Wrap { trim: false });
        frame.render_widget(components.scroll((game.scroll, 0)).block(border), panel);
    }
    frame.render_widget(Line::styled(KEYS, Color::Gray), keys);
    scene
}

/// Moves the view only as far as keeps the tile in its middle half, so that the map does not shake with every hop.
fn keeping_in_view(tile: Tile, centre: Tile, size: Size) -> Tile {
    let near = |centre: i32, at: i32, side: u16| {
        centre.clamp(at.saturating_sub((side / 4).into()), at.saturating_add((side / 4).into()))
    };
    Tile::new(near(centre.x, tile.x, size.width), near(centre.y, tile.y, size.height))
}

fn cell(simulation: &Simulation, scene: &Scene, tile: Tile, selected: Option<Entity>) -> Span<'static> {
    if let Some(figure) = scene.figure(tile) {
        let is_selected =
            selected.is_some_and(|entity| entity == figure.entity || scene::tile_of(simulation, entity) == Some(tile));
        let style = Style::new().fg(figure.colour);
        return Span::styled(String::from_iter(figure.glyphs), if is_selected { style.reversed() } else { style });
    }
    let on = |at: i32, side: u32| u32::try_from(at).is_ok_and(|at| at < side);
    match simulation.ground() {
        Some(ground) if !on(tile.x, ground.width) || !on(tile.y, ground.height) => Span::raw("  "),
        Some(ground) if !ground.is_open(tile) => Span::styled("##", Color::Gray),
        _ => Span::styled(". ", Color::DarkGray),
    }
}

fn components(simulation: &Simulation, entity: Entity) -> String {
    simulation.inspect_entity(entity).map_or_else(|error| error.to_string(), |state| state.to_string())
}
