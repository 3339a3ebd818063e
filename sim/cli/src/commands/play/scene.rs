//! What stands on each tile of the view.

use std::collections::{BTreeMap, BTreeSet};

use cogline_sim::brains::Membership;
use cogline_sim::movement::{Body, Hopper};
use cogline_sim::units::{Size, Tile};
use cogline_sim::{Entity, Placement, Simulation};
use ratatui::style::Color;

/// One tile's look: two characters, since a terminal's cell is half as wide as it is high.
#[derive(Clone, Copy)]
pub(super) struct Figure {
    pub entity: Entity,
    pub glyphs: [char; 2],
    pub colour: Color,
    /// Of several on a tile, the highest is drawn.
    layer: u8,
}

/// The entities within a rectangle of the map.
#[derive(Default)]
pub(super) struct Scene {
    pub corner: Tile,
    figures: BTreeMap<Tile, Figure>,
    entities: BTreeSet<Entity>,
    size: Size,
}

impl Scene {
    pub fn look(simulation: &Simulation, centre: Tile, size: Size) -> Self {
        let corner = Tile::new(
            centre.x.saturating_sub(i32::from(size.width / 2)),
            centre.y.saturating_sub(i32::from(size.height / 2)),
        );
        let mut scene = Self { corner, size, ..Self::default() };
        for_each_thing(simulation, |entity, at, size, placement| {
            if scene.overlaps(at, size) {
                scene.add(at, size, figure(simulation, entity, placement));
            }
        });
        scene
    }

    pub fn figure(&self, tile: Tile) -> Option<Figure> {
        self.figures.get(&tile).copied()
    }

    /// In order of id, those that are hidden under others included.
    pub fn entities(&self) -> impl DoubleEndedIterator<Item = Entity> {
        self.entities.iter().copied()
    }

    fn overlaps(&self, at: Tile, size: Size) -> bool {
        let meet = |start: i32, length: u16, first: i32, count: u16| {
            (1 - i64::from(length)..i64::from(count)).contains(&(i64::from(start) - i64::from(first)))
        };
        meet(at.x, size.width, self.corner.x, self.size.width)
            && meet(at.y, size.height, self.corner.y, self.size.height)
    }

    fn add(&mut self, at: Tile, size: Size, figure: Figure) {
        self.entities.insert(figure.entity);
        for tile in size.tiles(at) {
            if self.overlaps(tile, Size::default()) && self.figure(tile).is_none_or(|known| known.layer < figure.layer)
            {
                self.figures.insert(tile, figure);
            }
        }
    }
}

/// The tile of an entity that moves by itself.
pub(super) fn tile_of(simulation: &Simulation, entity: Entity) -> Option<Tile> {
    let world = simulation.world();
    world.get::<Hopper>(entity).map(Hopper::at).or_else(|| Some(world.get::<Body>(entity)?.position().tile()))
}

/// The middle of a small map, or a spot near the first thing on a large one.
pub(super) fn first_view(simulation: &Simulation) -> Tile {
    let (mut least, mut most) = (Tile::new(i32::MAX, i32::MAX), Tile::new(i32::MIN, i32::MIN));
    let mut cover = |at: Tile| {
        (least, most) =
            (Tile::new(least.x.min(at.x), least.y.min(at.y)), Tile::new(most.x.max(at.x), most.y.max(at.y)));
    };
    for_each_thing(simulation, |_, at, _, _| cover(at));
    if let Some(ground) = simulation.ground() {
        [Tile::new(0, 0), Tile::new(ground.width as i32 - 1, ground.height as i32 - 1)].into_iter().for_each(cover);
    }
    let middle = |least: i32, most: i32, reach: i32| {
        if least > most { 0 } else { least.midpoint(most).min(least.saturating_add(reach)) }
    };
    Tile::new(middle(least.x, most.x, 12), middle(least.y, most.y, 8))
}

/// Visits all that has a place. A free body has no placement.
fn for_each_thing(simulation: &Simulation, mut visit: impl FnMut(Entity, Tile, Size, Option<Placement>)) {
    simulation.for_each_placed(|entity, at, size, placement| visit(entity, at, size, Some(placement)));
    let bodies = simulation.world().view::<(&Body, Entity)>().including_dormant();
    bodies.iter().for_each(|(body, entity)| visit(entity, body.position().tile(), Size::default(), None));
}

fn figure(simulation: &Simulation, entity: Entity, placement: Option<Placement>) -> Figure {
    let role = simulation.world().get::<Membership>(entity).and_then(|membership| simulation.role(membership));
    let (glyphs, colour) = match (placement, role) {
        (_, Some(("hero", "body"))) => (['@', ' '], Color::LightYellow),
        (_, Some(("hero", _))) => (['o', ' '], Color::LightYellow),
        (_, Some((kind, part))) => {
            let letter = kind.chars().find(char::is_ascii_alphabetic).unwrap_or('?');
            let is_main = placement.is_some() && ["head", "body"].contains(&part);
            ([if is_main { letter.to_ascii_uppercase() } else { letter }, ' '], colour_of(kind))
        }
        (Some(Placement::Building), _) => (['[', ']'], Color::Cyan),
        (Some(Placement::Vehicle), _) => (['<', '>'], Color::LightBlue),
        (Some(_), _) => (['=', '='], Color::Yellow),
        (None, _) => (['*', ' '], Color::White),
    };
    let layer = placement.map_or(1, |placement| if placement == Placement::Building { 0 } else { 2 });
    Figure {
        entity,
        glyphs,
        colour: if simulation.world().is_dormant(entity) { Color::DarkGray } else { colour },
        layer,
    }
}

fn colour_of(kind: &str) -> Color {
    const COLOURS: [Color; 5] =
        [Color::LightGreen, Color::LightRed, Color::LightMagenta, Color::LightCyan, Color::Green];
    COLOURS[kind.bytes().map(usize::from).sum::<usize>() % COLOURS.len()]
}
