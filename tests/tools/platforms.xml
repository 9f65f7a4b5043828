<!-- What ApiLevels.java reads, and the libraries that it reads them with. `scripts/tool platforms` fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>reprise</groupId>
  <artifactId>platforms</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <artifactItems>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>5.0.2_r3-robolectric-r0</version><destFileName>framework-21.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>6.0.1_r3-robolectric-r1</version><destFileName>framework-23.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>7.0.0_r1-robolectric-r1</version><destFileName>framework-24.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>9-robolectric-4913185-2</version><destFileName>framework-28.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>11-robolectric-6757853</version><destFileName>framework-30.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>14-robolectric-10818077</version><destFileName>framework-34.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>17-robolectric-16653203</version><destFileName>framework-37.jar</destFileName></artifactItem>
            <artifactItem><groupId>com.toasttab.android</groupId><artifactId>gummy-bears-api-21</artifactId><version>0.12.0</version><type>signature</type><destFileName>sdk-21.signature</destFileName></artifactItem>
            <artifactItem><groupId>org.ow2.asm</groupId><artifactId>asm</artifactId><version>9.8</version><destFileName>asm.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.ow2.asm</groupId><artifactId>asm-tree</artifactId><version>9.8</version><destFileName>asm-tree.jar</destFileName></artifactItem>
            <artifactItem><groupId>org.codehaus.mojo</groupId><artifactId>animal-sniffer</artifactId><version>1.24</version><destFileName>animal-sniffer.jar</destFileName></artifactItem>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
