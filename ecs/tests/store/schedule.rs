use std::rc::Rc;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use cogline_ecs::{
    Commands, Event, EventReader, EventWriter, IntoSystem, Local, NonSendMut, Query, Res, ResMut, Resource, Schedule,
    Without, World,
};

use crate::{Charge, Flag, Machine, pool, small_worlds};

#[derive(Resource, Default, Clone)]
#[resource(deref)]
struct Trace(Vec<u32>);

#[derive(Event, Clone, Copy)]
struct Ping(u32);

fn traced_world() -> World {
    let mut world = World::new();
    world.insert_resource(Trace::default());
    world
}

fn trace(world: &World) -> &[u32] {
    world.resource::<Trace>().unwrap()
}

fn mark(number: u32) -> cogline_ecs::System {
    (move |mut trace: ResMut<Trace>| trace.push(number)).named(&number.to_string())
}

fn double(mut charges: Query<&mut Charge>) {
    charges.par_for_each(|charge| charge.0 *= 2);
}

fn drive(mut machines: Query<(&mut Machine, &Charge)>) {
    machines.par_for_each(|(machine, charge)| machine.0 += charge.0);
}

#[test]
fn the_result_is_that_of_the_listed_order() {
    for mut world in small_worlds() {
        world.spawn_batch((0..500).map(|_| (Charge(1), Machine(0))));
        let mut schedule = Schedule::new();
        schedule.add(drive).add(double).add(|_: Query<&Flag>| {}).add(drive).add(double);
        (0..2).for_each(|_| schedule.run_on(&pool(4), &mut world).unwrap());
        assert!(world.view::<&Machine>().iter().all(|machine| machine.0 == 1 + 2 + 4 + 8));
    }
}

#[test]
fn systems_that_do_not_conflict_run_at_the_same_time() {
    let [mut world, _] = small_worlds();
    let ((to_first, first), (to_second, second)) = (channel(), channel());
    let mut schedule = Schedule::new();
    for (outgoing, incoming) in [(to_second, first), (to_first, second)] {
        schedule.add(move |_: Query<&Charge>| {
            outgoing.send(()).map(|()| incoming.recv_timeout(Duration::from_secs(60)).unwrap())
        });
    }
    schedule.run_on(&pool(2), &mut world).unwrap();
}

#[test]
fn a_small_world_stays_on_the_calling_thread() {
    let (mut world, caller) = (World::new(), thread::current().id());
    world.spawn_batch((0..50).map(Charge));
    let system =
        move |mut charges: Query<&Charge>| charges.par_for_each(|_| assert_eq!(thread::current().id(), caller));
    Schedule::new().add(system).add(system).run(&mut world).unwrap();
}

#[test]
fn the_plan_says_why_a_system_waits() {
    let mut schedule = Schedule::new();
    schedule.add(double).add(drive).add(mark(1)).stage("late").add((|_: &mut World| {}).named("tidy"));
    let expected = "\
stage main
  wave 1
    double
    1
  wave 2
    drive
      waits for double: that writes `Charge`, and this reads it
stage late
  wave 1
    tidy
      runs alone: it takes the whole world
";
    assert_eq!(schedule.plan().unwrap().to_string(), expected);
}

#[test]
fn explicit_order_and_stages_override_the_listed_order() {
    let (mut world, mut schedule) = (traced_world(), Schedule::new());
    schedule
        .stage("late")
        .add(mark(5))
        .stage("main")
        .add(mark(3).after("2"))
        .add(mark(2))
        .add(mark(1).before("2"))
        .add(mark(4));
    schedule.keep_times(true).run(&mut world).unwrap();
    assert_eq!(trace(&world), [1, 2, 3, 4, 5]);
    assert!(
        schedule
            .times()
            .iter()
            .map(|time| (time.name.as_str(), time.runs))
            .eq(["5", "3", "2", "1", "4"].map(|name| (name, 1)))
    );
}

#[test]
fn a_schedule_that_cannot_run_says_why() {
    fn aliasing(_: Query<Option<&Charge>>, _: Query<&mut Charge>) {}
    fn needy(_: Res<Trace>) {}

    let message = |schedule: &mut Schedule| schedule.run(&mut World::new()).unwrap_err().to_string();
    assert!(message(Schedule::new().add(aliasing)).starts_with("system `aliasing`: `Charge` is borrowed twice"));
    assert!(message(Schedule::new().add(needy)).starts_with("system `needy`: the world has no resource `Trace`"));
    assert!(message(Schedule::new().add(double.after("driev"))).contains("`driev`, and no system has that name"));
    assert!(message(Schedule::new().add(double.after("drive")).add(drive.after("double"))).contains("circle"));
    assert!(message(Schedule::new().add(double.after("drive")).stage("late").add(drive)).contains("later stage"));
}

#[test]
fn a_failing_system_lets_its_stage_finish_and_stops_the_later_ones() {
    let (mut world, mut schedule) = (traced_world(), Schedule::new());
    schedule.add((|| Err("no coal")).named("boiler")).add(|| Err("no water")).add(mark(1)).stage("late").add(mark(2));
    assert_eq!(schedule.run(&mut world).unwrap_err().to_string(), "system `boiler`: no coal");
    assert_eq!(trace(&world), [1]);
}

#[test]
fn commands_land_before_an_exclusive_system_and_at_the_end_of_a_stage() {
    let spawn = |commands: &mut Commands| _ = commands.spawn(Flag);
    let count = |flags: Query<&Flag>, mut trace: ResMut<Trace>| trace.push(flags.count() as u32);
    let (mut world, mut schedule) = (traced_world(), Schedule::new());
    schedule
        .add(spawn)
        .add(count)
        .add(|world: &mut World| _ = world.spawn(Flag))
        .add(spawn)
        .add(count)
        .stage("late")
        .add(count);
    schedule.run(&mut world).unwrap();
    assert_eq!(trace(&world), [0, 2, 3]);
}

fn ping(mut sent: Local<u32>, mut pings: EventWriter<Ping>) {
    *sent += 1;
    pings.send(Ping(*sent));
}

fn listen(pings: EventReader<Ping>, mut trace: ResMut<Trace>) {
    trace.extend(pings.iter().map(|ping| ping.0));
}

#[test]
fn a_seldom_reader_misses_no_event_and_seen_ones_are_dropped() {
    let every_third = |mut runs: Local<u32>| {
        *runs += 1;
        runs.is_multiple_of(3)
    };
    let (mut world, mut schedule) = (traced_world(), Schedule::new());
    schedule.add(listen.run_if(every_third)).add(ping);
    (0..7).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(trace(&world), [1, 2, 3, 4, 5]);
    assert!(world.events::<Ping>().iter().map(|ping| ping.0).eq([6, 7]));
}

#[test]
fn local_state_and_unread_events_belong_to_the_world() {
    let new_schedule = || {
        let mut schedule = Schedule::new();
        schedule.add(listen).add(ping).add(ping);
        schedule
    };
    let (mut world, mut other, mut schedule) = (traced_world(), traced_world(), new_schedule());
    schedule.run(&mut world).unwrap();
    let mut fork = world.fork().unwrap();
    (0..5).for_each(|_| schedule.run(&mut other).and(schedule.run(&mut world)).unwrap());
    world.restore(&fork).unwrap();
    let mut forks_own = new_schedule();
    (0..2).for_each(|_| schedule.run(&mut world).and(forks_own.run(&mut fork)).unwrap());
    assert_eq!((trace(&world), trace(&fork)), (&[1, 1, 2, 2][..], &[1, 1, 2, 2][..]));
}

#[test]
fn one_query_may_filter_on_what_another_writes_even_after_a_fork() {
    fn pull(mut charges: Query<&mut Charge>, uncharged: Query<&Machine, Without<Charge>>) {
        for machine in uncharged {
            charges.for_each(|charge| charge.0 += machine.0);
        }
    }

    for mut world in small_worlds() {
        let charged = world.spawn((Charge(1), Machine(50)));
        world.spawn([Machine(2), Machine(3)]);
        let fork = world.fork().unwrap();
        Schedule::new().add(pull).run(&mut world).unwrap();
        assert_eq!((world.get(charged), fork.get(charged)), (Some(&Charge(6)), Some(&Charge(1))));
    }
}

#[test]
fn a_non_send_resource_keeps_its_system_on_the_calling_thread() {
    let [mut world, _] = small_worlds();
    world.insert_non_send(Rc::new(1));
    let mut schedule = Schedule::new();
    schedule.add(double).add(|mut number: NonSendMut<Rc<i32>>| *number = Rc::new(**number + 1));
    schedule.run(&mut world).and(schedule.run_on(&pool(2), &mut world)).unwrap();
    assert_eq!(**world.non_send::<Rc<i32>>().unwrap(), 3);
    let elsewhere = thread::scope(|scope| scope.spawn(|| schedule.run(&mut world)).join().unwrap());
    assert!(elsewhere.unwrap_err().to_string().contains("belongs to another thread"));
}
