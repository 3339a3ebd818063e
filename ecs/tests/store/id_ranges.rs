//! Jobs that each have a range of a query's ids to themselves.

use cogline_ecs::{All, Component, Entity, Layout, Options, World};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(multi)]
struct Lamp(u64);

/// Each has one lamp, with its id.
fn street(layout: Layout, length: u64) -> (World, Vec<Entity>) {
    let mut world = World::with_options(Options::new().layout(layout));
    let posts = (1..=length).map(|id| world.spawn(Lamp(id))).collect();
    (world, posts)
}

fn lamps_by_list(world: &mut World, list: &[Entity]) -> Vec<(Entity, Vec<Lamp>)> {
    let mut found = Vec::new();
    let job = (Entity::NONE..=Entity::from_id(u64::MAX), &mut found);
    world.query::<All<&Lamp>>().par_split_by_id([job], |range, found| {
        range.visit(list, |_| {}, |post, lamps| found.push((post, lamps.to_vec())));
    });
    found
}

#[test]
fn single_instances_are_found_while_they_lie_in_their_rows_and_after_an_edit_has_moved_them() {
    // The world is large enough for the visits to look ahead, and the list crosses pages of the directory.
    for (layout, edited) in [(Layout::Archetype, 0), (Layout::Sorted, 70), (Layout::Archetype, 8_999)] {
        let (mut world, posts) = street(layout, 9_000);
        let mut list: Vec<_> = posts.iter().copied().filter(|post| post.id() % 7 != 3).collect();
        let mut expected: Vec<_> = list.iter().map(|&post| (post, vec![Lamp(post.id())])).collect();
        list.push(Entity::from_id(u64::MAX));
        assert_eq!(lamps_by_list(&mut world, &list), expected);

        let post = posts[edited];
        let place = expected.iter().position(|&(listed, _)| listed == post).unwrap();
        expected[place].1 = vec![Lamp(0); 100];
        world.replace_instances(post, expected[place].1.clone()).unwrap();
        assert_eq!(lamps_by_list(&mut world, &list), expected);

        world.despawn(post).unwrap();
        expected.remove(place);
        assert_eq!(lamps_by_list(&mut world, &list), expected);
        let all: u64 = world.view::<&Lamp>().iter().map(|lamp| lamp.0).sum();
        assert_eq!(all, 9_000 * 9_001 / 2 - post.id());
    }
}

/// Runs jobs, each given as its range and its lists, by positions in a street.
fn visit(jobs: &[([usize; 2], &[&[usize]])]) {
    let (mut world, posts) = street(Layout::Archetype, 8);
    let jobs = jobs.iter().map(|&([first, last], lists)| (posts[first]..=posts[last], lists));
    world.query::<All<&mut Lamp>>().par_split_by_id(jobs, |range, lists| {
        for list in lists {
            range.visit(&list.iter().map(|&post| posts[post]).collect::<Vec<_>>(), |_| {}, |_, _| {});
        }
    });
}

#[test]
#[should_panic(expected = "must ascend and not overlap")]
fn two_jobs_cannot_have_one_entity() {
    visit(&[([0, 3], &[]), ([3, 7], &[])]);
}

#[test]
#[should_panic(expected = "takes its own ids, once and in order")]
fn a_job_cannot_reach_past_its_range() {
    visit(&[([0, 3], &[&[2, 4]])]);
}

#[test]
#[should_panic(expected = "takes its own ids, once and in order")]
fn a_list_cannot_name_an_entity_twice() {
    visit(&[([0, 3], &[&[1, 1]])]);
}

#[test]
#[should_panic(expected = "takes its own ids, once and in order")]
fn a_later_list_cannot_name_an_entity_again() {
    visit(&[([0, 3], &[&[0, 1], &[1, 2]])]);
}
