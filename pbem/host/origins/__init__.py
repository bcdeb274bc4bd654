"""Where games come from: new ones, forks, rematches and imports."""
