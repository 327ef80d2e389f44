# Process 1 of a dry run. It starts the command that it is given, reaps orphans, and lets folders be renamed.
#
# An overlay without privileges refuses to rename a folder that its lower layer has. So the kernel holds each rename
# until this program has seen it. A folder that would be refused is first rebuilt in the upper layer, and the caller's
# own system call then goes on. It is Perl because Node can make neither the seccomp call nor an ioctl.
#
# Arguments: the filter in hex, its pass, the numbers of seccomp, renameat and renameat2, and the command.
use strict;

my ($filter, @numbers) = splice @ARGV, 0, 5;
my ($PASS, $SECCOMP, $RENAMEAT, $RENAMEAT2) = map { $_ + 0 } @numbers;
my ($PIDFD_OPEN, $AT_FDCWD, $RENAME_EXCHANGE, $LOCK_EX, $WNOHANG) = (434, -100, 2, 2, 1);
my ($SET_FILTER, $NEW_LISTENER, $WAIT_KILLABLE) = (1, 8, 32);
my ($RECEIVE, $SEND, $CONTINUE) = (0xc0502100, 0xc0182101, 1);
my ($ENOENT, $EBUSY, $EXDEV, $ENOTEMPTY) = (2, 16, 18, 39);

my $listener = listen_to_renames();
my $child = fork // die "fork: $!\n";
if (!$child) { exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n" }
$0 = 'sharelet-init';
my $exit = syscall $PIDFD_OPEN, $child, 0;
die "pidfd_open: $!\n" if $exit < 0;
my $watched = '';
vec($watched, $_, 1) = 1 for $exit, $listener ? fileno $listener : ();
# The signal only wakes the loop, which reaps.
$SIG{CHLD} = sub { };
while (1) {
  while ((my $gone = waitpid -1, $WNOHANG) > 0) { exit($? ? 1 : 0) if $gone == $child }
  my $ready = $watched;
  next if select($ready, undef, undef, undef) < 1 || !$listener;
  my $notice = "\0" x 80;
  handle(unpack 'Q L x4 l x12 q6', $notice) if vec($ready, fileno $listener, 1) && ioctl $listener, $RECEIVE, $notice;
}

# Nothing, where the kernel has no such filter or another program holds one already.
sub listen_to_renames {
  my $code = pack 'H*', $filter;
  my $program = pack 'S x6 P', length($code) / 8, $code;
  # Since Linux 5.19, a signal need not interrupt a caller that waits.
  for my $flags ($NEW_LISTENER | $WAIT_KILLABLE, $NEW_LISTENER) {
    my $descriptor = syscall $SECCOMP, $SET_FILTER, $flags, $program;
    next if $descriptor < 0;
    open my $handle, '+<&=', $descriptor or die "listener: $!\n";
    return $handle;
  }
  return;
}

sub handle {
  my ($id, $pid, $call, @given) = @_;
  my $has_folders = $call == $RENAMEAT || $call == $RENAMEAT2;
  my @ends = $has_folders ? ([@given[0, 1]], [@given[2, 3]]) : ([$AT_FDCWD, $given[0]], [$AT_FDCWD, $given[1]]);
  my @pairs = ([@ends], $call == $RENAMEAT2 && $given[4] & $RENAME_EXCHANGE ? [reverse @ends] : ());
  my @folders = map { doubtful_folder($pid, @$_) } @pairs;
  # Rebuilding can take long, and other renames must not wait for it.
  my $worker = @folders ? fork : undef;
  return if $worker;
  if (defined $worker) {
    $SIG{$_} = 'IGNORE' for qw(INT TERM HUP);
    $SIG{CHLD} = 'DEFAULT';
    open my $turn, '<', __FILE__;
    flock $turn, $LOCK_EX;
    make_movable(@$_) for @folders;
  }
  ioctl $listener, $SEND, my $answer = pack 'Q x12 L', $id, $CONTINUE;
  exit if defined $worker;
}

# The parent and name of what is to be renamed, if that is a folder which the overlay may refuse.
sub doubtful_folder {
  my ($pid, $from, $to) = @_;
  my ($parent, $name) = place_of($pid, @$from) or return;
  my ($device, undef, $mode) = lstat "$parent$name";
  return unless -d _;
  my ($new_parent) = place_of($pid, @$to) or return;
  return if (stat $new_parent)[0] != $device;
  # Once it is in the upper layer, a folder that the lower has too shows one link. So does every folder on Btrfs.
  return unless chmod($mode & 07777, "$parent$name") && (lstat "$parent$name")[3] == 1;
  opendir my $handle, $parent or return;
  return [$handle, $name];
}

# A path in the caller's memory, as this process can reach it.
sub place_of {
  my ($pid, $folder, $address) = @_;
  open my $memory, '<:raw', "/proc/$pid/mem" or return;
  my $bytes;
  sysseek($memory, $address, 0) && sysread($memory, $bytes, 4096) or return;
  my $path = unpack 'Z*', $bytes;
  $path =~ s{^/proc/(thread-)?self/}{/proc/$pid/};
  # The upper half of the register is not part of the number.
  $folder = unpack 'l', pack 'q', $folder;
  my $start = $path =~ m{^/} ? 'root' : $folder == $AT_FDCWD ? 'cwd' : "fd/$folder";
  my ($parent, $name) = $path =~ m{\A(.*/)?([^/]+)/*\z}s or return;
  return $name =~ /\A\.\.?\z/ ? () : ("/proc/$pid/$start/$parent", $name);
}

# If this fails, the folder stays as it was and the caller gets the overlay's own error.
sub make_movable {
  my ($parent, $name) = @_;
  my $spare = ".sharelet-moving-$$-" . time;
  chdir($parent) && mkdir($spare) or return;
  # No rename replaces a folder that has something in it, and the error tells whether the overlay would refuse.
  my $is_refused = mkdir("$spare/entry") && !move($name, $spare) && $! == $EXDEV;
  rmdir $_ for "$spare/entry", $spare;
  return unless $is_refused && copy_up($name);
  return if move_tree($name, $spare) && move($spare, $name);
  move_tree($spare, $name) if -d $spare;
}

# The slow part, which can fail on a full disk, comes first and changes nothing that can be seen.
# The kernel waits for the disk after each file, so several processes share the work.
sub copy_up {
  my @files = files_in(@_);
  my $shares = @files < 32 ? 1 : 16;
  my @helpers = map {
    my $share = $_;
    my $helper = fork;
    if (defined $helper && !$helper) {
      for (my $at = $share; $at < @files; $at += $shares) {
        my $mode = (lstat $files[$at])[2] // next;
        chmod $mode & 07777, $files[$at] or exit 1;
      }
      exit 0;
    }
    $helper;
  } 0 .. $shares - 1;
  return !grep { !$_ || waitpid($_, 0) < 0 || $? } @helpers;
}

sub files_in {
  my ($path) = @_;
  lstat $path;
  return -f _ ? $path : -d _ ? map { files_in("$path/$_") } names_in($path) : ();
}

# Each entry is moved and none is deleted, so what another process adds meanwhile is not lost.
sub move_tree {
  my ($from, $to) = @_;
  my ($mode, $read_at, $changed_at) = (lstat $from)[2, 8, 9];
  mkdir($to, 0700) || -d $to or return;
  chmod 0700, $from, $to;
  my $is_moved;
  ATTEMPT: until ($is_moved = rmdir $from) {
    my @names = $! == $ENOTEMPTY ? names_in($from) : () or last;
    for my $name (@names) {
      my @ends = ("$from/$name", "$to/$name");
      next if move(@ends) || $! == $ENOENT;
      last ATTEMPT unless $! != $EBUSY && lstat($ends[0]) && -d _ && move_tree(@ends);
    }
  }
  chmod $mode & 07777, $from, $to;
  utime $read_at, $changed_at, $to;
  return $is_moved;
}

sub names_in {
  opendir my $folder, $_[0] or return;
  return grep { !/\A\.\.?\z/ } readdir $folder;
}

# With the pass as a sixth argument, the filter does not hold it.
sub move {
  my ($from, $to) = map { "./$_" } @_;
  return syscall($RENAMEAT2, $AT_FDCWD, $from, $AT_FDCWD, $to, 0, $PASS) == 0;
}
