"""What gcbench knows of Gymnasium-Robotics' goal environments, by their entry points."""

POINT_MAZE = "gymnasium_robotics.envs.maze.point_maze:PointMazeEnv"
ANT_MAZES = [f"gymnasium_robotics.envs.maze.ant_maze_v{version}:AntMazeEnv" for version in (3, 4, 5)]
FETCH_REACH = "gymnasium_robotics.envs.fetch.reach:MujocoFetchReachEnv"
FETCH_OBJECTS = [
    "gymnasium_robotics.envs.fetch.push:MujocoFetchPushEnv",
    "gymnasium_robotics.envs.fetch.slide:MujocoFetchSlideEnv",
    "gymnasium_robotics.envs.fetch.pick_and_place:MujocoFetchPickAndPlaceEnv",
]
HANDS = [
    f"gymnasium_robotics.envs.shadow_dexterous_hand.{name}"
    for name in (
        "reach:MujocoHandReachEnv",
        "manipulate_block:MujocoHandBlockEnv",
        "manipulate_egg:MujocoHandEggEnv",
        "manipulate_pen:MujocoHandPenEnv",
        "manipulate_block_touch_sensors:MujocoHandBlockTouchSensorsEnv",
        "manipulate_egg_touch_sensors:MujocoHandEggTouchSensorsEnv",
        "manipulate_pen_touch_sensors:MujocoHandPenTouchSensorsEnv",
    )
]
SQUARE_SIDES = {POINT_MAZE: 1} | dict.fromkeys(ANT_MAZES, 4)
MAZES = set(SQUARE_SIDES)
FETCH = {FETCH_REACH, *FETCH_OBJECTS}
ROBOTICS = {*MAZES, *FETCH, *HANDS}

ANT_MAZE_DATASETS = [
    f"D4RL/antmaze/{name}-v1"
    for name in ("umaze", "umaze-diverse", "medium-play", "medium-diverse", "large-play", "large-diverse")
]
ALWAYS_MOVES_GOAL = ANT_MAZES[0]  # it predates `reset_target`
MAZE_RADIUS, FETCH_RADIUS = 0.45, 0.05
# Where the observation repeats the achieved goal.
GOAL_COLUMNS = {POINT_MAZE: (0, 1), FETCH_REACH: (0, 1, 2)} | dict.fromkeys(FETCH_OBJECTS, (3, 4, 5))
